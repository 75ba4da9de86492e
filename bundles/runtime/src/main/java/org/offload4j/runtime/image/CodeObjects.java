package org.offload4j.runtime.image;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.offload4j.spi.ArgumentLayout;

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
            } else if (kind.equals("by_value") && isWord(argument)) {
                parameters.untyped(argument.number(".size"));
            } else if (kind.equals("by_value")) {
                parameters.structure(argument.number(".size"));
            } else if (!kind.startsWith("hidden_")) {
                parameters.unsupported("of the kind " + kind);
            }
        }
        parameters.checkTotal(kernel.number(".kernarg_segment_size"));
        if (parameters.isUsable()) {
            parameters.layOut(layout(kernel));
        }
        return parameters;
    }

    /** Whether an argument has the size and the alignment of a number. */
    private static boolean isWord(MessagePack.Fields argument) {
        long size = argument.number(".size");
        return Long.bitCount(size) == 1 && (size & 15) != 0 && argument.number(".offset") % size == 0;
    }

    private static ArgumentLayout layout(MessagePack.Fields kernel) {
        long bytes = kernel.number(".kernarg_segment_size");
        long blockSize = kernel.number(".max_flat_workgroup_size");
        if (bytes < 0 || bytes > ArgumentLayout.LARGEST || blockSize < 1 || blockSize > Character.MAX_VALUE) {
            throw new BadImageException("its metadata gives a kernel impossible sizes");
        }
        List<ArgumentLayout.Place> explicit = new ArrayList<>();
        Map<String, ArgumentLayout.Place> hidden = new HashMap<>();
        for (MessagePack.Fields argument : kernel.list(".args")) {
            long offset = argument.number(".offset");
            long size = argument.number(".size");
            boolean sized = isWord(argument) || argument.text(".value_kind").equals("by_value");
            if (!sized || offset < 0 || offset > bytes - size) {
                throw new BadImageException("its metadata puts an argument outside its block");
            }
            ArgumentLayout.Place place = new ArgumentLayout.Place((int) offset, (int) size);
            if (argument.text(".value_kind").startsWith("hidden_")) {
                hidden.put(argument.text(".value_kind"), place);
            } else {
                explicit.add(place);
            }
        }
        return new ArgumentLayout((int) bytes, explicit, hidden, (int) blockSize, kernel.flag(".uses_dynamic_stack"));
    }
}
