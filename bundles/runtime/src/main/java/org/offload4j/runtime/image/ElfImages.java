package org.offload4j.runtime.image;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the kernels and globals of a shared object that was built with offload.h. */
final class ElfImages {
    private static final String INTERNAL = "offload__";
    private static final String SIGNATURE = INTERNAL + "signature_";
    private static final String ENTRY = INTERNAL + "kernel_";

    private ElfImages() {}

    static Image read(byte[] bytes) {
        ElfFile elf = new ElfFile(new Bytes(bytes));
        if (elf.type() != ElfFile.SHARED_OBJECT) {
            throw new BadImageException("it is not a shared object; link it with -shared");
        }
        List<ElfFile.Symbol> exports = elf.exports();
        Set<String> functions = exports.stream()
                .filter(ElfFile.Symbol::isFunction)
                .map(ElfFile.Symbol::name)
                .collect(Collectors.toSet());
        Map<String, KernelSymbol> kernels = new TreeMap<>();
        Map<String, GlobalSymbol> globals = new TreeMap<>();
        for (ElfFile.Symbol symbol : exports) {
            if (symbol.name().startsWith(SIGNATURE)) {
                String name = symbol.name().substring(SIGNATURE.length());
                if (!functions.contains(ENTRY + name)) {
                    throw new BadImageException("kernel " + name + " has a signature but no code");
                }
                kernels.put(name, Signatures.read(name, ENTRY + name, elf.content(symbol)));
            } else if (symbol.isVariable()
                    && symbol.size() > 0
                    && !symbol.name().startsWith(INTERNAL)) {
                globals.put(symbol.name(), new GlobalSymbol(symbol.name(), symbol.size(), elf.isReadOnly(symbol)));
            }
        }
        return new Image(architecture(elf.machine()), bytes, kernels, globals);
    }

    private static String architecture(int machine) {
        return switch (machine) {
            case 62 -> "x86_64";
            case 183 -> "aarch64";
            case 190 -> "an NVIDIA GPU";
            case 224 -> "an AMD GPU";
            case 251 -> "ve";
            default -> "ELF machine " + machine;
        };
    }
}
