package org.offload4j.examples;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/** Turns a photograph as its EXIF data asks. Cameras store a portrait lying on its side. */
final class Orientation {
    private static final short JPEG = (short) 0xffd8;
    private static final int EXIF = 0x45786966;
    private static final short TAG = 0x0112;

    private Orientation() {}

    static Picture upright(Picture stored, Path file) throws IOException {
        int orientation = read(file);
        if (orientation < 2 || orientation > 8) {
            return stored;
        }
        boolean transposed = orientation > 4;
        boolean mirroredX = Set.of(2, 3, 7, 8).contains(orientation);
        boolean mirroredY = Set.of(3, 4, 6, 7).contains(orientation);
        int width = transposed ? stored.height() : stored.width();
        int[] pixels = new int[stored.pixels().length];
        for (int i = 0; i < pixels.length; i++) {
            int x = transposed ? i / width : i % width;
            int y = transposed ? i % width : i / width;
            pixels[i] = stored.pixels()[
                    (mirroredY ? stored.height() - 1 - y : y) * stored.width()
                            + (mirroredX ? stored.width() - 1 - x : x)];
        }
        return new Picture(width, pixels.length / width, pixels);
    }

    /** Returns 1, for upright, unless the file is a JPEG that says otherwise. */
    private static int read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            ByteBuffer start = ByteBuffer.wrap(in.readNBytes(1 << 18));
            for (int at = 2; start.getShort(0) == JPEG && start.get(at) == -1; at += 2 + start.getChar(at + 2)) {
                if (start.getInt(at + 4) == EXIF) {
                    return fromTiff(start.position(at + 10).slice());
                }
            }
        } catch (IndexOutOfBoundsException | IllegalArgumentException damagedOrAbsent) {
            // The pixels have been read, and are good enough without it.
        }
        return 1;
    }

    private static int fromTiff(ByteBuffer tiff) {
        tiff.order(tiff.get(0) == 'I' ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN);
        int directory = tiff.getInt(4);
        for (int entry = 0; entry < tiff.getChar(directory); entry++) {
            if (tiff.getShort(directory + 2 + 12 * entry) == TAG) {
                return tiff.getShort(directory + 10 + 12 * entry);
            }
        }
        return 1;
    }
}
