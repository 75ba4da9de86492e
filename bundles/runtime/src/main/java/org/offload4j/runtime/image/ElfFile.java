package org.offload4j.runtime.image;

import java.util.ArrayList;
import java.util.List;

/** The parts of a 64-bit little-endian ELF file that the runtime needs. Making one checks that the file is whole. */
final class ElfFile {
    static final int SHARED_OBJECT = 3;

    private static final int MAGIC = 0x464c457f;
    private static final int SEGMENT_HEADER = 56;
    private static final int SECTION_HEADER = 64;
    private static final int SYMBOL = 24;
    private static final long SEGMENT_RELRO = 0x6474e552;
    private static final int SECTION_NO_BITS = 8;
    private static final int SECTION_DYNAMIC_SYMBOLS = 11;
    private static final int SECTION_WRITABLE = 1;

    private record Segment(long type, long address, long size) {}

    private record Section(long type, long flags, long address, long link, Bytes content) {}

    /** A symbol that the file defines and exports. */
    record Symbol(String name, int type, int section, long address, long size) {
        boolean isVariable() {
            return type == 1;
        }

        boolean isFunction() {
            return type == 2;
        }
    }

    private final Bytes header;
    private final List<Segment> segments = new ArrayList<>();
    private final List<Section> sections = new ArrayList<>();

    ElfFile(Bytes file) {
        if (file.size() < 4 || file.u32(0) != MAGIC) {
            throw new BadImageException(file.size() == 0 ? "it is empty" : "it is not an ELF file");
        }
        header = file.slice(0, 64, "the ELF header");
        if (header.u8(4) != 2 || header.u8(5) != 1) {
            throw new BadImageException("it is not a 64-bit little-endian ELF file");
        }
        Bytes segmentTable = file.slice(header.u64(32), (long) header.u16(56) * SEGMENT_HEADER, "the segment table");
        for (int at = 0; at < segmentTable.size(); at += SEGMENT_HEADER) {
            // A loader maps a segment without looking, and the process dies when it touches the missing part.
            file.slice(segmentTable.u64(at + 8L), segmentTable.u64(at + 32L), "a segment");
            segments.add(new Segment(segmentTable.u32(at), segmentTable.u64(at + 16L), segmentTable.u64(at + 40L)));
        }
        Bytes table = file.slice(header.u64(40), (long) header.u16(60) * SECTION_HEADER, "the section table");
        for (long at = 0; at < table.size(); at += SECTION_HEADER) {
            long type = table.u32(at + 4);
            Bytes content = type == SECTION_NO_BITS
                    ? file.slice(0, 0, "a section")
                    : file.slice(table.u64(at + 24), table.u64(at + 32), "a section");
            sections.add(new Section(type, table.u64(at + 8), table.u64(at + 16), table.u32(at + 40), content));
        }
    }

    int type() {
        return header.u16(16);
    }

    int machine() {
        return header.u16(18);
    }

    List<Symbol> exports() {
        Section table = sections.stream()
                .filter(section -> section.type() == SECTION_DYNAMIC_SYMBOLS)
                .findFirst()
                .orElseThrow(() -> new BadImageException("it has no table of exported symbols"));
        Bytes names = section(table.link()).content();
        Bytes entries = table.content();
        List<Symbol> exports = new ArrayList<>();
        for (long at = 0; at + SYMBOL <= entries.size(); at += SYMBOL) {
            int info = entries.u8(at + 4);
            int section = entries.u16(at + 6);
            boolean local = info >> 4 == 0;
            if (!local && section != 0 && section < sections.size()) {
                String name = names.string(entries.u32(at));
                exports.add(new Symbol(name, info & 15, section, entries.u64(at + 8), entries.u64(at + 16)));
            }
        }
        return exports;
    }

    /** A variable's initial value. */
    Bytes content(Symbol symbol) {
        Section section = section(symbol.section());
        return section.content().slice(symbol.address() - section.address(), symbol.size(), symbol.name());
    }

    boolean isReadOnly(Symbol symbol) {
        return (section(symbol.section()).flags() & SECTION_WRITABLE) == 0
                || segments.stream()
                        .anyMatch(segment -> segment.type() == SEGMENT_RELRO
                                && Long.compareUnsigned(symbol.address() - segment.address(), segment.size()) < 0);
    }

    private Section section(long index) {
        if (index >= sections.size()) {
            throw new BadImageException("it names a section that it does not have");
        }
        return sections.get((int) index);
    }
}
