package org.offload4j.selftest;

import java.lang.reflect.Array;
import java.util.Comparator;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.Program;

/** Sum, minimum, maximum and scan across a block. Their order is fixed, so even reals must match bit for bit. */
final class AcrossChecks {
    static final List<Check> ALL = List.of(
            Check.needing(Capability.BARRIERS, "block.operations", AcrossChecks::operations),
            Check.needing(Capability.BARRIERS, "block.operations-double", AcrossChecks::doubles));

    private static final int BLOCKS = 3;

    /** Less than a warp, a warp and one, short last warps, three dimensions, and the most that devices allow. */
    private static final List<Grid> SHAPES =
            List.of(Grid.of(1), Grid.of(5), Grid.of(33), Grid.of(7, 5, 3), Grid.of(256), Grid.of(500), Grid.of(32, 32));

    private record Type<T>(String name, Class<?> array, BinaryOperator<T> sum, Comparator<T> order) {}

    private static final List<Type<?>> TYPES = List.of(
            new Type<Integer>("int", int[].class, Integer::sum, Integer::compare),
            new Type<Integer>("unsigned", int[].class, Integer::sum, Integer::compareUnsigned),
            new Type<Long>("long", long[].class, Long::sum, Long::compare),
            new Type<Float>("float", float[].class, Float::sum, Float::compare));

    private AcrossChecks() {}

    private static void operations(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Program program = fixture.load(Images.Source.ACROSS);
        for (Type<?> type : TYPES) {
            // Some drivers compile anew for each shape, so only one type gets them all.
            for (Grid shape : type.name().equals("float") ? SHAPES : List.of(Grid.of(7, 5, 3))) {
                check(queue, program.kernel("across_" + type.name()), type, shape);
            }
        }
    }

    private static void doubles(Fixture fixture) {
        Kernel kernel = fixture.load(Images.Source.ACROSS).kernel("across_double");
        check(
                fixture.newQueue(),
                kernel,
                new Type<Double>("double", double[].class, Double::sum, Double::compare),
                Grid.of(7, 5, 3));
    }

    private static <T> void check(DeviceQueue queue, Kernel kernel, Type<T> type, Grid shape) {
        int size = (int) shape.size();
        Object values = Samples.array(type.array(), BLOCKS * size);
        if (size > 1 && type.name().equals("float")) {
            Array.set(values, 0, Float.NaN);
            Array.set(values, 2 * size - 1, Float.NaN);
        }
        Grid grid = Grid.of(BLOCKS * shape.x(), shape.y(), shape.z())
                .withBlock((int) shape.x(), (int) shape.y(), (int) shape.z())
                .withSharedBytes(size * Long.BYTES);
        DeviceBuffer<?> in = queue.upload(values);
        DeviceBuffer<?> out = queue.device().allocate(type.array(), 4L * BLOCKS * size);
        Runnable launch = () -> queue.launch(kernel, grid, size, in, out);
        if (size <= 256) {
            launch.run();
        } else if (Expect.isRefused(ErrorCode.INVALID_ARGUMENT, launch)) {
            return;
        }
        Expect.same(
                "the results for " + type.name() + " in blocks of " + size,
                expected(type, values, size),
                queue.download(out));
    }

    private static <T> Object expected(Type<T> type, Object values, int size) {
        Object results = Array.newInstance(type.array().componentType(), 4 * BLOCKS * size);
        for (int first = 0; first < BLOCKS * size; first += size) {
            @SuppressWarnings("unchecked")
            List<T> block = IntStream.range(first, first + size)
                    .mapToObj(i -> (T) Array.get(values, i))
                    .toList();
            List<T> numbers =
                    block.stream().filter(value -> !value.equals(Float.NaN)).toList();
            T sum = sumOfTree(block, type.sum());
            T least = numbers.stream().min(type.order()).orElseThrow();
            T most = numbers.stream().max(type.order()).orElseThrow();
            for (int i = 0; i < size; i++) {
                List<T> four = List.of(sum, least, most, sumOfTree(block.subList(0, i + 1), type.sum()));
                for (int k = 0; k < 4; k++) {
                    Array.set(results, 4 * (first + i) + k, four.get(k));
                }
            }
        }
        return results;
    }

    private static <T> T sumOfTree(List<T> values, BinaryOperator<T> sum) {
        int lower = Integer.highestOneBit(values.size() - 1);
        return lower == 0
                ? values.getFirst()
                : sum.apply(
                        sumOfTree(values.subList(0, lower), sum), sumOfTree(values.subList(lower, values.size()), sum));
    }
}
