package org.offload4j.runtime.image;

import java.util.List;
import java.util.stream.Stream;

/** Reads a shared object for the host or a Vector Engine. */
final class SharedObjects {
    private static final String CPU_FEATURES = Declarations.INTERNAL + "cpu_features";

    private static final int VE_ARCHITECTURE_BITS = 0xf;

    private SharedObjects() {}

    static Image read(ElfFile elf) {
        Declarations declared = new Declarations();
        List<String> features = List.of();
        for (ElfFile.Symbol symbol : elf.exports()) {
            if (symbol.isFunction()) {
                declared.function(symbol.name());
            } else if (symbol.name().equals(CPU_FEATURES)) {
                features = Stream.of(elf.content(symbol).string(0).split(" ", -1))
                        .filter(name -> !name.isEmpty())
                        .toList();
            } else {
                declareVariable(elf, symbol, declared);
            }
        }
        String architecture = switch (elf.machine()) {
            case 62 -> "x86_64";
            case 183 -> "aarch64";
            case 251 -> vectorEngine(elf.flags() & VE_ARCHITECTURE_BITS);
            default -> "ELF machine " + elf.machine();
        };
        return declared.toImage(new Target.Cpu(architecture, features), elf.bytes());
    }

    /** VE10 and VE20 cards have one architecture, and VE30 cards the next. */
    private static String vectorEngine(long architecture) {
        return architecture == 0 ? "ve" : architecture == 1 ? "ve3" : "Vector Engine architecture " + architecture;
    }

    static void declareVariable(ElfFile elf, ElfFile.Symbol symbol, Declarations declared) {
        if (symbol.isVariable()) {
            declared.variable(
                    new GlobalSymbol(symbol.name(), symbol.size(), elf.isReadOnly(symbol), elf.isRelocated(symbol)),
                    true,
                    () -> elf.content(symbol));
        }
    }
}
