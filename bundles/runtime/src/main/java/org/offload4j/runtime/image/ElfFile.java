package org.offload4j.runtime.image;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The parts of a 64-bit little-endian ELF file that the runtime needs. Making one checks that the file is whole. */
final class ElfFile {
    static final int NVIDIA = 190;
    static final int AMD = 224;

    private static final int MAGIC = 0x464c457f;
    private static final int EXECUTABLE = 2;
    private static final int SHARED_OBJECT = 3;
    private static final int SEGMENT_HEADER = 56;
    private static final int SECTION_HEADER = 64;
    private static final int SYMBOL = 24;
    private static final long SEGMENT_RELRO = 0x6474e552;
    private static final int SECTION_SYMBOLS = 2;
    private static final int SECTION_NOTES = 7;
    private static final int SECTION_NO_BITS = 8;
    private static final int SECTION_DYNAMIC_SYMBOLS = 11;
    private static final int SECTION_WRITABLE = 1;

    /** A cubin's own types for variables, shared and local memory, none of which has bytes in the file. */
    private static final Set<Long> NVIDIA_NO_BITS = Set.of(0x70000007L, 0x70000009L, 0x7000000aL, 0x70000015L);

    private record Range(long address, long size) {}

    private record Section(String name, long type, long flags, long address, long link, long info, Bytes content) {}

    /** A symbol, which the file defines unless its section is 0. */
    record Symbol(String name, int type, boolean local, int other, int section, long address, long size) {
        /** Older cubins give their variables the type 13. */
        boolean isVariable() {
            return type == 1 || type == 13;
        }

        boolean isFunction() {
            return type == 2;
        }
    }

    private final Bytes file;
    private final Bytes header;
    private final List<Section> sections = new ArrayList<>();
    private final Map<String, Section> sectionsByName = new HashMap<>();
    private @Nullable Relocations relocations;
    private Range readOnlyAfterLoading = new Range(0, 0);

    /** How much more may be read. Names and sections may overlap, so a small file could otherwise take quadratic time. */
    private long bytesLeft;

    static boolean matches(Bytes bytes) {
        return bytes.hasMagic(MAGIC);
    }

    /** Whether the bytes start as a 64-bit little-endian ELF file does, which is the only kind that this class reads. */
    static boolean isReadable(Bytes bytes) {
        return matches(bytes) && bytes.hasAt(4, "\2\1");
    }

    ElfFile(Bytes file) {
        this.file = file;
        bytesLeft = 8L * file.size();
        header = file.slice(0, 64, "the ELF header");
        if (!isReadable(header)) {
            throw new BadImageException("it is not a 64-bit little-endian ELF file");
        }
        readSegments();
        readSections();
    }

    private void readSegments() {
        Bytes table = file.slice(header.u64(32), (long) header.u16(56) * SEGMENT_HEADER, "the segment table");
        for (long at = 0; at < table.size(); at += SEGMENT_HEADER) {
            // A loader maps a segment without looking, and the process dies when it touches the missing part.
            file.slice(table.u64(at + 8), table.u64(at + 32), "a segment");
            if (table.u32(at) == SEGMENT_RELRO) {
                readOnlyAfterLoading = new Range(table.u64(at + 16), table.u64(at + 40));
            }
        }
    }

    private void readSections() {
        Bytes table = file.slice(header.u64(40), (long) header.u16(60) * SECTION_HEADER, "the section table");
        for (long at = 0; at < table.size(); at += SECTION_HEADER) {
            String name = countRead(
                    contentAt(table, (long) header.u16(62) * SECTION_HEADER).string(table.u32(at)));
            Section section = new Section(
                    name,
                    table.u32(at + 4),
                    table.u64(at + 8),
                    table.u64(at + 16),
                    table.u32(at + 40),
                    table.u32(at + 44),
                    contentAt(table, at));
            sections.add(section);
            sectionsByName.put(name, section);
        }
    }

    private Bytes contentAt(Bytes table, long at) {
        long type = table.u32(at + 4);
        return type == SECTION_NO_BITS || (machine() == NVIDIA && NVIDIA_NO_BITS.contains(type))
                ? file.slice(0, 0, "a section")
                : file.slice(table.u64(at + 24), table.u64(at + 32), "a section");
    }

    Bytes bytes() {
        return file;
    }

    boolean isLinked() {
        return header.u16(16) == (machine() == NVIDIA ? EXECUTABLE : SHARED_OBJECT);
    }

    int machine() {
        return header.u16(18);
    }

    int abiVersion() {
        return header.u8(8);
    }

    long flags() {
        return header.u32(48);
    }

    List<Symbol> exports() {
        return symbols(SECTION_DYNAMIC_SYMBOLS).stream()
                .filter(symbol -> !symbol.local() && symbol.section() != 0)
                .toList();
    }

    List<Symbol> symbols() {
        return symbols(SECTION_SYMBOLS);
    }

    private List<Symbol> symbols(int tableType) {
        Section table = sections.stream()
                .filter(section -> section.type() == tableType)
                .findFirst()
                .orElseThrow(() -> new BadImageException("it has no table of symbols"));
        Bytes names = section(table.link()).content();
        Bytes entries = table.content();
        List<Symbol> symbols = new ArrayList<>();
        for (long at = 0; at + SYMBOL <= entries.size(); at += SYMBOL) {
            int info = entries.u8(at + 4);
            int section = entries.u16(at + 6);
            if (section < sections.size()) {
                String name = countRead(names.string(entries.u32(at)));
                symbols.add(new Symbol(
                        name,
                        info & 15,
                        info >> 4 == 0,
                        entries.u8(at + 5),
                        section,
                        entries.u64(at + 8),
                        entries.u64(at + 16)));
            }
        }
        return symbols;
    }

    /** A variable's initial value. */
    Bytes content(Symbol symbol) {
        Section section = section(symbol.section());
        return countRead(section.content().slice(symbol.address() - section.address(), symbol.size(), symbol.name()));
    }

    Optional<Bytes> content(String sectionName) {
        return Optional.ofNullable(sectionsByName.get(sectionName)).map(section -> countRead(section.content()));
    }

    Optional<Bytes> note(String owner, int type) {
        for (Section section : sections) {
            Bytes notes = section.type() == SECTION_NOTES ? countRead(section.content()) : file.slice(0, 0, "nothing");
            for (long at = 0; at < notes.size(); ) {
                long data = at + 12 + ((notes.u32(at) + 3) & -4);
                if (notes.u32(at + 8) == type && notes.hasAt(at + 12, owner + "\0")) {
                    return Optional.of(notes.slice(data, notes.u32(at + 4), "a note"));
                }
                at = data + ((notes.u32(at + 4) + 3) & -4);
            }
        }
        return Optional.empty();
    }

    String sectionName(Symbol symbol) {
        return section(symbol.section()).name();
    }

    boolean isReadOnly(Symbol symbol) {
        return (section(symbol.section()).flags() & SECTION_WRITABLE) == 0
                || Long.compareUnsigned(symbol.address() - readOnlyAfterLoading.address(), readOnlyAfterLoading.size())
                        < 0;
    }

    boolean isRelocated(Symbol symbol) {
        if (relocations == null) {
            relocations = new Relocations();
            for (Section section : sections) {
                if (Relocations.isTable(section.type())) {
                    relocations.add(
                            section.type(), countRead(section.content()), machine() == NVIDIA ? section.info() : 0);
                }
            }
        }
        return relocations.touch(machine() == NVIDIA ? symbol.section() : 0, symbol.address(), symbol.size());
    }

    private Section section(long index) {
        if (index >= sections.size()) {
            throw new BadImageException("it names a section that it does not have");
        }
        return sections.get((int) index);
    }

    private String countRead(String text) {
        countRead(text.length());
        return text;
    }

    private Bytes countRead(Bytes bytes) {
        countRead(bytes.size());
        return bytes;
    }

    private void countRead(long bytes) {
        bytesLeft -= bytes;
        if (bytesLeft < 0) {
            throw new BadImageException("it is damaged: its names or sections overlap too much");
        }
    }
}
