package org.offload4j.runtime.image;

import java.util.function.Consumer;

/** CUDA's fatbin: cubins and PTX, each with a header and perhaps compressed. NVIDIA does not document the layout. */
final class Fatbins {
    private static final int MAGIC = 0xba55ed50;
    private static final int ENTRY_HEADER = 64;
    private static final long LZ4 = 0x2000;
    private static final long ZSTD = 0x8000;

    private Fatbins() {}

    static boolean matches(Bytes bytes) {
        return bytes.hasMagic(MAGIC);
    }

    static void read(Bytes file, Unpacker limits, Consumer<Unpacker.Part> found) {
        Bytes entries = file.slice(file.u16(6), file.u64(8), "the fatbin's content");
        for (long at = 0; at < entries.size(); ) {
            Bytes header = entries.slice(at, Math.max(ENTRY_HEADER, entries.u32(at + 4)), "an image's header");
            Bytes stored = entries.slice(at + header.size(), header.u64(8), "an image");
            at += (long) header.size() + stored.size();
            long flags = header.u64(40);
            if ((flags & (LZ4 | ZSTD)) != 0) {
                Compression method = (flags & LZ4) != 0 ? Compression.LZ4 : Compression.ZSTD;
                stored = method.expand(
                        stored.slice(0, header.u32(16), "a compressed image"), limits.reserve(header.u64(56)));
            }
            found.accept(new Unpacker.Part(stored, "sm_" + header.u32(28)));
        }
    }
}
