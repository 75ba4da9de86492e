package org.offload4j.runtime.image;

/** Reads an AMD code object of version 4 to 6, whose kernels are described in a note. */
final class CodeObjects {
    private static final int METADATA = 32;
    private static final String TRIPLE = "amdgcn-amd-amdhsa--";

    private CodeObjects() {}

    static Image read(ElfFile elf) {
        int version = elf.abiVersion() + 2;
        if (version < 4 || version > 6) {
            throw new BadImageException("it is a code object of version " + version + ", not 4, 5 or 6");
        }
        MessagePack.Fields metadata = MessagePack.read(
                elf.note("AMDGPU", METADATA).orElseThrow(() -> new BadImageException("it has no AMDGPU metadata")));
        Declarations declared = new Declarations();
        for (MessagePack.Fields kernel : metadata.list("amdhsa.kernels")) {
            declared.entry(kernel.text(".symbol").replaceFirst("\\.kd$", ""), parameters(kernel));
        }
        elf.exports().forEach(symbol -> {
            if (!symbol.name().endsWith(".kd")) {
                SharedObjects.declareVariable(elf, symbol, declared);
            }
        });
        String target = metadata.text("amdhsa.target");
        if (!target.startsWith(TRIPLE)) {
            throw new BadImageException("it is for " + target + ", not for HSA");
        }
        return declared.toImage(new Target.Amd(target.substring(TRIPLE.length())), elf.bytes());
    }

    private static EntryParameters parameters(MessagePack.Fields kernel) {
        EntryParameters parameters = new EntryParameters();
        for (MessagePack.Fields argument : kernel.list(".args")) {
            String kind = argument.text(".value_kind");
            if (kind.equals("global_buffer")) {
                parameters.pointer(argument.flag(".is_const"));
            } else if (kind.equals("by_value")) {
                parameters.untyped(argument.number(".size"));
            } else if (!kind.startsWith("hidden_")) {
                parameters.unsupported("of the kind " + kind);
            }
        }
        return parameters;
    }
}
