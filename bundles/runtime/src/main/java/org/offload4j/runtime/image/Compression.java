package org.offload4j.runtime.image;

import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** The ways in which containers compress images. */
enum Compression {
    LZ4,
    ZSTD,
    ZLIB;

    Bytes expand(Bytes compressed, int size) {
        byte[] in = compressed.toArray();
        byte[] out = new byte[size];
        int length;
        try {
            length = switch (this) {
                case LZ4 -> new Lz4Decompressor().decompress(in, 0, in.length, out, 0, size);
                case ZSTD -> new ZstdDecompressor().decompress(in, 0, in.length, out, 0, size);
                case ZLIB -> inflate(in, out);
            };
        } catch (DataFormatException | RuntimeException e) {
            // The library has no one type for damaged input.
            length = -1;
        }
        if (length != size) {
            throw new BadImageException("its compressed data is damaged");
        }
        return new Bytes(out);
    }

    private static int inflate(byte[] in, byte[] out) throws DataFormatException {
        try (Inflater inflater = new Inflater()) {
            inflater.setInput(in);
            return inflater.inflate(out);
        }
    }
}
