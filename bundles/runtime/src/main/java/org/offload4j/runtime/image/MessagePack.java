package org.offload4j.runtime.image;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the part of MessagePack that AMD's metadata uses. It never allocates for a declared size before it has read those bytes. */
final class MessagePack {
    private static final int DEEPEST = 16;
    private static final int LARGEST = 64 << 20;

    /** A map, whose values are checked as they are asked for. */
    record Fields(Map<Object, Object> values) {
        String text(String key) {
            return as(String.class, values.get(key), key);
        }

        long number(String key) {
            return as(Long.class, values.get(key), key);
        }

        boolean flag(String key) {
            return as(Boolean.class, values.getOrDefault(key, false), key);
        }

        /** Empty if the key is absent. */
        List<Fields> list(String key) {
            List<?> items = as(List.class, values.getOrDefault(key, List.of()), key);
            return items.stream().map(item -> as(Fields.class, item, key)).toList();
        }
    }

    private final Bytes bytes;
    private long at;

    private MessagePack(Bytes bytes) {
        this.bytes = bytes;
    }

    static Fields read(Bytes bytes) {
        if (bytes.size() > LARGEST) {
            throw new BadImageException("its metadata is larger than " + LARGEST + " bytes");
        }
        return as(Fields.class, new MessagePack(bytes).value(0), "the top");
    }

    private static <T> T as(Class<T> type, @Nullable Object value, String place) {
        if (!type.isInstance(value)) {
            throw new BadImageException("its metadata is damaged at " + place);
        }
        return type.cast(value);
    }

    private Object value(int depth) {
        int tag = bytes.u8(at++);
        if (depth > DEEPEST) {
            throw new BadImageException("its metadata is nested too deeply");
        }
        return switch (tag >> 4) {
            case 0x8 -> map(tag & 15, depth);
            case 0x9 -> list(tag & 15, depth);
            case 0xa, 0xb -> text(tag & 31);
            case 0xc, 0xd -> tagged(tag, depth);
            default -> (long) (byte) tag;
        };
    }

    private Object tagged(int tag, int depth) {
        return switch (tag) {
            case 0xc0, 0xc2, 0xc3 -> tag == 0xc3;
            case 0xca, 0xcb -> number(4 << (tag - 0xca));
            case 0xcc, 0xcd, 0xce, 0xcf, 0xd0, 0xd1, 0xd2, 0xd3 -> number(1 << (tag & 3));
            case 0xd9, 0xda, 0xdb -> text(number(1 << (tag - 0xd9)));
            case 0xdc, 0xdd -> list(number(2 << (tag & 1)), depth);
            case 0xde, 0xdf -> map(number(2 << (tag & 1)), depth);
            default -> throw new BadImageException("its metadata has a value of the unknown type " + tag);
        };
    }

    /** Reads a number as unsigned, since none of the fields that are used can be negative or real. */
    private long number(int size) {
        long number = 0;
        for (int i = 0; i < size; i++) {
            number = number << 8 | bytes.u8(at++);
        }
        return number;
    }

    private String text(long length) {
        String text = bytes.text(at, length);
        at += length;
        return text;
    }

    private List<Object> list(long count, int depth) {
        List<Object> items = new ArrayList<>();
        for (long i = 0; i < count; i++) {
            items.add(value(depth + 1));
        }
        return items;
    }

    private Fields map(long count, int depth) {
        Map<Object, Object> values = new HashMap<>();
        for (long i = 0; i < count; i++) {
            values.put(as(String.class, value(depth + 1), "a key"), value(depth + 1));
        }
        return new Fields(values);
    }
}
