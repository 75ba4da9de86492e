package org.offload4j.runtime.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * LLVM's fat offload container, as {@code llvm-offload-binary} packs it: one after another, for each image, a header, an
 * entry, pairs of strings and the image. Offsets count from that header.
 */
public final class OffloadContainer {
    private static final int MAGIC = 0xad10ff10;
    private static final int VERSION = 1;
    private static final int HEADER = 32;
    private static final int ENTRY = 40;
    private static final int PAIR = 16;
    private static final int MOST_STRINGS = 64;
    private static final int ALIGNMENT = 8;
    private static final short OBJECT = 1;
    private static final short FATBIN = 4;
    private static final short PTX = 5;

    private OffloadContainer() {}

    static boolean matches(Bytes bytes) {
        return bytes.hasMagic(MAGIC);
    }

    static void read(Bytes file, Consumer<Unpacker.Part> found) {
        for (long at = 0; at < file.size(); ) {
            Bytes header = file.slice(at, HEADER, "a container's header");
            if (!matches(header) || header.u64(8) < HEADER) {
                throw new BadImageException("it is damaged: something else follows a container");
            }
            if (header.u32(4) != VERSION) {
                throw new BadImageException("it is a container of version " + header.u32(4) + ", not " + VERSION);
            }
            Bytes one = file.slice(at, header.u64(8), "a container");
            Bytes entry = one.slice(one.u64(16), ENTRY, "a container's entry");
            found.accept(part(one, entry));
            at = aligned(at + one.size());
        }
    }

    private static Unpacker.Part part(Bytes one, Bytes entry) {
        Bytes image = one.slice(entry.u64(24), entry.u64(32), "an image");
        Map<String, String> strings = new HashMap<>();
        Bytes pairs = one.slice(
                entry.u64(8), (long) PAIR * Math.clamp(entry.u64(16), 0, MOST_STRINGS), "a container's strings");
        for (long at = 0; at < pairs.size(); at += PAIR) {
            strings.put(one.string(pairs.u64(at)), one.string(pairs.u64(at + 8)));
        }
        String triple = strings.getOrDefault("triple", "");
        String architecture = strings.getOrDefault("arch", "");
        Optional<Target.Stated> stated = triple.startsWith(Target.Stated.TRIPLE)
                ? Optional.of(new Target.Stated(architecture, triple.substring(Target.Stated.TRIPLE.length())))
                : Optional.empty();
        return new Unpacker.Part(image, (triple + " " + architecture).strip(), stated);
    }

    /** Packs one image. Several are joined end to end. */
    public static byte[] pack(String triple, String architecture, byte[] image) {
        List<byte[]> strings = Stream.of("triple", triple, "arch", architecture)
                .map(text -> (text + "\0").getBytes(UTF_8))
                .toList();
        int stringsAt = HEADER + ENTRY + 2 * PAIR;
        int imageAt = (int) aligned(stringsAt
                + (long) strings.stream().mapToInt(text -> text.length).sum());
        ByteBuffer out = ByteBuffer.allocate((int) aligned((long) imageAt + image.length))
                .order(ByteOrder.LITTLE_ENDIAN);
        out.putInt(MAGIC)
                .putInt(VERSION)
                .putLong(out.capacity())
                .putLong(HEADER)
                .putLong(ENTRY);
        out.putShort(Fatbins.matches(new Bytes(image)) ? FATBIN : PtxReader.matches(new Bytes(image)) ? PTX : OBJECT)
                .putShort((short) 0)
                .putInt(0);
        out.putLong(HEADER + ENTRY).putLong(2).putLong(imageAt).putLong(image.length);
        for (byte[] text : strings) {
            out.putLong(stringsAt).put(stringsAt, text);
            stringsAt += text.length;
        }
        return out.put(imageAt, image).array();
    }

    private static long aligned(long offset) {
        return (offset + ALIGNMENT - 1) & -ALIGNMENT;
    }
}
