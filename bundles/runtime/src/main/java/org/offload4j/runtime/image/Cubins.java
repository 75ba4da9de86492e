package org.offload4j.runtime.image;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;

/** Reads a cubin. NVIDIA does not document the format; the tests compare this with what its tools write. */
final class Cubins {
    private static final int ENTRY_BIT = 0x10;
    private static final int SIZED_RECORD = 4;
    private static final int PARAMETER = 0x17;
    private static final int PARAMETER_OF_LARGE_LIST = 0x45;
    private static final int ARCHITECTURE_SPECIFIC = 9;
    private static final Set<String> DATA = Set.of(".nv.global", ".nv.global.init", ".nv.constant3");

    private record Attribute(int name, Bytes value) {}

    private Cubins() {}

    static Image read(ElfFile elf) {
        Declarations declared = new Declarations();
        for (ElfFile.Symbol symbol : elf.symbols()) {
            if (symbol.section() == 0) {
                declared.external(symbol.name());
            } else if (symbol.isFunction() && (symbol.other() & ENTRY_BIT) != 0) {
                declared.entry(symbol.name(), parameters(attributes(elf, ".nv.info." + symbol.name())));
            } else if (symbol.isVariable() && DATA.contains(elf.sectionName(symbol))) {
                // Kernels cannot write constant memory, but the host can.
                declared.variable(
                        new GlobalSymbol(symbol.name(), symbol.size(), false, elf.isRelocated(symbol)),
                        !symbol.local(),
                        () -> elf.content(symbol));
            }
        }
        return declared.toImage(target(elf), elf.bytes());
    }

    /** ABI version 8, which came with sm_100 and CUDA 13, keeps the processor and its suffix in other places. */
    private static Target target(ElfFile elf) {
        boolean old = elf.abiVersion() < 8;
        boolean specific = old
                ? (elf.flags() & 0x800) != 0
                : (elf.flags() & 8) != 0
                        || attributes(elf, ".nv.compat").stream()
                                .anyMatch(attribute -> attribute.name() == ARCHITECTURE_SPECIFIC
                                        && attribute.value().u8(0) != 0);
        return new Target.Nvidia((int) (elf.flags() >> (old ? 0 : 8)) & 0xff, specific ? "a" : "", false);
    }

    /** A record is a format, a name and two bytes, which are either the value or the size of the value that follows. */
    private static List<Attribute> attributes(ElfFile elf, String section) {
        List<Attribute> attributes = new ArrayList<>();
        elf.content(section).ifPresent(records -> {
            for (long at = 0; at < records.size(); at += 4) {
                int name = records.u8(at + 1);
                boolean sized = records.u8(at) == SIZED_RECORD;
                Bytes value = records.slice(at + (sized ? 4 : 2), sized ? records.u16(at + 2) : 2, "an attribute");
                if (name == PARAMETER || name == PARAMETER_OF_LARGE_LIST || name == ARCHITECTURE_SPECIFIC) {
                    attributes.add(new Attribute(name, value));
                }
                at += sized ? value.size() : 0;
            }
        });
        return attributes;
    }

    /** A parameter has its place at 4, its offset at 6, and its size in the top 14 bits at 8. */
    private static EntryParameters parameters(List<Attribute> attributes) {
        EntryParameters parameters = new EntryParameters();
        if (attributes.stream().anyMatch(attribute -> attribute.name() == PARAMETER_OF_LARGE_LIST)) {
            parameters.unsupported("one of a list over 4 KiB long");
        }
        List<Bytes> records = attributes.stream()
                .filter(attribute -> attribute.name() == PARAMETER)
                .map(Attribute::value)
                .sorted(Comparator.comparingInt(value -> value.u16(4)))
                .toList();
        long end = 0;
        for (Bytes parameter : records) {
            long size = parameter.u32(8) >> 18;
            // Only a structure lies anywhere but at the next multiple of its size.
            if (size > 0 && parameter.u16(6) == Math.ceilDiv(end, size) * size) {
                parameters.untyped(size);
            } else {
                parameters.structure(size);
            }
            end = parameter.u16(6) + size;
        }
        return parameters;
    }
}
