package org.offload4j.itests.ops;

import java.lang.reflect.Array;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The four element types, so that one test can serve them all. Java's own boxes give the order that Arrays.sort has. */
public enum Numbers {
    INT(int[].class),
    LONG(long[].class),
    FLOAT(float[].class),
    DOUBLE(double[].class);

    private static final double[] ODD_REALS = {
        Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Float.MIN_VALUE
    };

    private final Class<?> arrayType;

    Numbers(Class<?> arrayType) {
        this.arrayType = arrayType;
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    @SuppressWarnings("unchecked")
    static int compare(Number a, Number b) {
        return ((Comparable<Number>) a).compareTo(b);
    }

    Number of(Number value) {
        return switch (this) {
            case INT -> (Number) value.intValue();
            case LONG -> (Number) value.longValue();
            case FLOAT -> (Number) value.floatValue();
            case DOUBLE -> (Number) value.doubleValue();
        };
    }

    /** Whole numbers, on which arithmetic is exact in any order. The integers are large enough to wrap around. */
    List<Number> exact(Random random, int n) {
        return Stream.generate(() -> of(isReal() ? random.nextInt(-9, 10) : random.nextLong()))
                .limit(n)
                .toList();
    }

    /** Any bits, with repeats and with the values that are easy to misplace. */
    List<Number> awkward(Random random, int n) {
        return Stream.generate(() -> switch (random.nextInt(4)) {
                    case 0 -> of(ODD_REALS[random.nextInt(ODD_REALS.length)]);
                    case 1 -> of(random.nextInt(-3, 4));
                    default -> ofBits(random.nextLong());
                })
                .limit(n)
                .toList();
    }

    private Number ofBits(long bits) {
        return switch (this) {
            case INT, LONG -> of(bits);
            case FLOAT -> of(Float.intBitsToFloat((int) bits));
            case DOUBLE -> of(Double.longBitsToDouble(bits));
        };
    }

    Object array(List<? extends Number> values) {
        Object array = Array.newInstance(arrayType.getComponentType(), values.size());
        for (int i = 0; i < values.size(); i++) {
            Array.set(array, i, of(values.get(i)));
        }
        return array;
    }

    static List<Number> list(Object array) {
        return IntStream.range(0, Array.getLength(array))
                .mapToObj(i -> (Number) Array.get(array, i))
                .toList();
    }
}
