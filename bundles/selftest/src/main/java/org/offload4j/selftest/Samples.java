package org.offload4j.selftest;

import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Test data. It is new each time, so that what an earlier run left in pooled memory cannot pass for work done. */
final class Samples {
    static final List<Class<?>> ARRAY_TYPES = List.of(
            boolean[].class,
            byte[].class,
            char[].class,
            short[].class,
            int[].class,
            long[].class,
            float[].class,
            double[].class);

    private Samples() {}

    static int value() {
        return ThreadLocalRandom.current().nextInt();
    }

    static int[] ints(int length) {
        return ThreadLocalRandom.current().ints(length).toArray();
    }

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        ThreadLocalRandom.current().nextBytes(bytes);
        return bytes;
    }

    static <A> A array(Class<A> arrayType, int length) {
        Object array = Array.newInstance(arrayType.componentType(), length);
        for (int i = 0; i < length; i++) {
            Array.set(array, i, element(arrayType));
        }
        return arrayType.cast(array);
    }

    static Object element(Class<?> arrayType) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        return switch (arrayType.componentType().getName()) {
            case "boolean" -> random.nextBoolean();
            case "byte" -> (byte) random.nextInt();
            case "char" -> (char) random.nextInt();
            case "short" -> (short) random.nextInt();
            case "int" -> random.nextInt();
            case "long" -> random.nextLong();
            case "float" -> (float) random.nextGaussian();
            case "double" -> random.nextGaussian();
            default -> throw new IllegalArgumentException(arrayType + " is not an array of primitives");
        };
    }

    /** What the kernel {@code add} makes of {@code y} when it has run a number of times. */
    static int[] added(int[] x, int[] y, int times) {
        int[] sums = new int[y.length];
        Arrays.setAll(sums, i -> y[i] + times * x[i]);
        return sums;
    }

    /** What the kernel {@code append} makes of a hash. */
    static int appended(int hash, int value) {
        return hash * 31 + value;
    }
}
