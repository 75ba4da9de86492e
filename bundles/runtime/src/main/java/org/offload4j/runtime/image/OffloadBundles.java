package org.offload4j.runtime.image;

import java.util.function.Consumer;

/** Clang's offload bundle, which HIP uses: a list of named parts, perhaps compressed as a whole. */
final class OffloadBundles {
    private static final String MAGIC = "__CLANG_OFFLOAD_BUNDLE__";
    private static final String COMPRESSED = "CCOB";
    private static final int LONGEST_NAME = 1024;

    private OffloadBundles() {}

    static boolean matches(Bytes bytes) {
        return bytes.startsWith(MAGIC) || bytes.startsWith(COMPRESSED);
    }

    static void read(Bytes file, Unpacker limits, Consumer<Unpacker.Part> found) {
        Bytes bundle = file.startsWith(COMPRESSED) ? expand(file, limits) : file;
        long count = bundle.u64(MAGIC.length());
        if (!bundle.startsWith(MAGIC) || count < 0) {
            throw new BadImageException("its bundle is damaged");
        }
        long at = MAGIC.length() + 8L;
        for (long i = 0; i < count; i++) {
            Bytes name = bundle.slice(at + 24, bundle.u64(at + 16), "a part's name");
            Bytes part = bundle.slice(bundle.u64(at), bundle.u64(at + 8), "a part of the bundle");
            // A bundle always has a part for the host, which is usually empty.
            if (part.size() > 0) {
                found.accept(new Unpacker.Part(part, name.text(0, Math.min(name.size(), LONGEST_NAME))));
            }
            at += 24L + name.size();
        }
    }

    /** Version 2 added the file's size, and version 3 widened both sizes. A hash ends the header. */
    private static Bytes expand(Bytes file, Unpacker limits) {
        record Header(int length, long fileSize, long expandedSize) {}
        Header header = switch (file.u16(4)) {
            case 1 -> new Header(20, file.size(), file.u32(8));
            case 2 -> new Header(24, file.u32(8), file.u32(12));
            case 3 -> new Header(32, file.u64(8), file.u64(16));
            default -> throw new BadImageException("it is a compressed bundle of the unknown version " + file.u16(4));
        };
        Bytes data = file.slice(header.length(), header.fileSize() - header.length(), "the compressed bundle");
        Compression method = file.u16(6) == 0 ? Compression.ZLIB : Compression.ZSTD;
        return method.expand(data, limits.reserve(header.expandedSize()));
    }
}
