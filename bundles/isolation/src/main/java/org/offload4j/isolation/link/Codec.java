package org.offload4j.isolation.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the values of {@link Control}. The reader follows the type that it expects, so unlike Java's serialization it
 * lets the data choose no class.
 */
public final class Codec {
    private Codec() {}

    public static byte[] write(Type[] types, @Nullable Object... values) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            for (int i = 0; i < types.length; i++) {
                if (types[i] != void.class) {
                    write(out, types[i], requireNonNull(values[i]));
                }
            }
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return bytes.toByteArray();
    }

    private static void write(DataOutputStream out, Type type, Object value)
            throws IOException, ReflectiveOperationException {
        switch (value) {
            case Boolean flag -> out.writeLong(flag ? 1 : 0);
            case Number number -> out.writeLong(number.longValue());
            case Enum<?> constant -> write(out, String.class, constant.name());
            case String text -> write(out, byte[].class, text.getBytes(UTF_8));
            case byte[] bytes -> {
                out.writeInt(bytes.length);
                out.write(bytes);
            }
            case Optional<?> optional -> write(out, type, optional.stream().toList());
            case Collection<?> items -> {
                out.writeInt(items.size());
                for (Object item : items) {
                    write(out, argument(type, 0), item);
                }
            }
            case Map<?, ?> map -> {
                out.writeInt(map.size());
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    write(out, argument(type, 0), entry.getKey());
                    write(out, argument(type, 1), entry.getValue());
                }
            }
            default -> {
                for (RecordComponent component : value.getClass().getRecordComponents()) {
                    write(
                            out,
                            component.getGenericType(),
                            component.getAccessor().invoke(value));
                }
            }
        }
    }

    /** Throws {@link GarbageException} unless the bytes are exactly values of these types. A void is read as null. */
    public static @Nullable Object[] read(byte[] bytes, Type... types) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        @Nullable Object[] values = new Object[types.length];
        try {
            for (int i = 0; i < types.length; i++) {
                values[i] = types[i] == void.class ? null : read(in, types[i]);
            }
        } catch (RuntimeException | ReflectiveOperationException e) {
            throw new GarbageException("a message made no sense");
        }
        if (in.hasRemaining()) {
            throw new GarbageException("a message was too long");
        }
        return values;
    }

    private static Object read(ByteBuffer in, Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType container) {
            return readItems(in, container);
        }
        Class<?> plain = (Class<?>) type;
        if (plain == boolean.class) {
            return in.getLong() != 0;
        } else if (plain == int.class || plain == Integer.class) {
            return Math.toIntExact(in.getLong());
        } else if (plain == long.class || plain == Long.class) {
            return in.getLong();
        } else if (plain == byte[].class) {
            byte[] bytes = new byte[count(in)];
            in.get(bytes);
            return bytes;
        } else if (plain == String.class) {
            return new String((byte[]) read(in, byte[].class), UTF_8);
        } else if (plain.isEnum()) {
            Object name = read(in, String.class);
            return Stream.of(plain.getEnumConstants())
                    .filter(each -> ((Enum<?>) each).name().equals(name))
                    .findFirst()
                    .orElseThrow();
        }
        RecordComponent[] components = plain.getRecordComponents();
        Object[] values = new Object[components.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(in, components[i].getGenericType());
        }
        return plain.getConstructor(
                        Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new))
                .newInstance(values);
    }

    private static Object readItems(ByteBuffer in, ParameterizedType type) throws ReflectiveOperationException {
        List<Object> items = new ArrayList<>();
        Map<Object, Object> map = new HashMap<>();
        for (int left = count(in); left > 0; left--) {
            items.add(read(in, argument(type, 0)));
            if (type.getRawType() == Map.class) {
                map.put(items.getLast(), read(in, argument(type, 1)));
            }
        }
        if (type.getRawType() == Optional.class) {
            return items.stream().findFirst();
        }
        return type.getRawType() == Map.class ? map : type.getRawType() == Set.class ? Set.copyOf(items) : items;
    }

    /** Each item takes at least a byte, so a wrong count cannot fill the heap. */
    private static int count(ByteBuffer in) {
        return Objects.checkIndex(in.getInt(), in.remaining() + 1);
    }

    private static Type argument(Type type, int index) {
        return ((ParameterizedType) type).getActualTypeArguments()[index];
    }
}
