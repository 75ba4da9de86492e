package org.offload4j.runtime.image;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A little-endian window on an image. Every read is checked against it, with unsigned offsets. */
final class Bytes {
    private static final int LONGEST_STRING = 1 << 16;

    private final ByteBuffer buffer;
    private final String what;

    Bytes(byte[] bytes) {
        this(ByteBuffer.wrap(bytes), "the file");
    }

    private Bytes(ByteBuffer buffer, String what) {
        this.buffer = buffer.order(ByteOrder.LITTLE_ENDIAN);
        this.what = what;
    }

    int size() {
        return buffer.capacity();
    }

    Bytes slice(long offset, long length, String part) {
        return new Bytes(buffer.slice(check(offset, length, part), (int) length), part);
    }

    int u8(long offset) {
        return Byte.toUnsignedInt(buffer.get(check(offset, 1, "a field")));
    }

    int u16(long offset) {
        return Short.toUnsignedInt(buffer.getShort(check(offset, 2, "a field")));
    }

    long u32(long offset) {
        return Integer.toUnsignedLong(buffer.getInt(check(offset, 4, "a field")));
    }

    long u64(long offset) {
        return buffer.getLong(check(offset, 8, "a field"));
    }

    /** The text from an offset up to the next zero. */
    String string(long offset) {
        int length = 0;
        while (u8(offset + length) != 0) {
            if (++length > LONGEST_STRING) {
                throw new BadImageException("a string in " + what + " has no end");
            }
        }
        return text(offset, length);
    }

    String text(long offset, long length) {
        return new String(
                buffer.array(), buffer.arrayOffset() + check(offset, length, "a string"), (int) length, UTF_8);
    }

    boolean hasMagic(int magic) {
        return size() >= 4 && buffer.getInt(0) == magic;
    }

    boolean startsWith(String ascii) {
        return hasAt(0, ascii);
    }

    boolean hasAt(long offset, String ascii) {
        int same = 0;
        while (same < ascii.length()
                && offset + same < size()
                && buffer.get((int) offset + same) == ascii.charAt(same)) {
            same++;
        }
        return same == ascii.length();
    }

    boolean contains(String ascii) {
        for (int at = 0; at < size(); at++) {
            if (hasAt(at, ascii)) {
                return true;
            }
        }
        return false;
    }

    /** The bytes as an array. If the window covers a whole array, this is that array and not a copy. */
    byte[] toArray() {
        byte[] whole = buffer.array();
        return size() == whole.length
                ? whole
                : Arrays.copyOfRange(whole, buffer.arrayOffset(), buffer.arrayOffset() + size());
    }

    private int check(long offset, long length, String part) {
        if (offset < 0 || length < 0 || offset > size() || length > size() - offset) {
            throw new BadImageException(
                    "it is truncated or damaged: " + part + " goes past the " + size() + " bytes of " + what);
        }
        return (int) offset;
    }
}
