package org.offload4j;

import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * What a kernel in Java calls. Every method also works on the JVM, so a kernel can be tested and debugged there.
 *
 * <p>An {@link OffloadKernel} uses {@link #forEach} and {@link #sum}. Each loop ends before the next one starts. An
 * {@link OffloadGridKernel} uses the ids, {@link #shared}, {@link #barrier} and the block-wide operations, which every
 * work-item of a block must call together; such an operation throws {@link IllegalStateException} if one is missing. Both can
 * use the atomics, which return the old value and order no other memory.
 */
public final class Work {
    private static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    private static final VarHandle LONGS = MethodHandles.arrayElementVarHandle(long[].class);
    private static final VarHandle FLOATS = MethodHandles.arrayElementVarHandle(float[].class);
    private static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);

    /** The body of a loop. It is serializable only because that lets a lambda tell its code and what it has captured. */
    @FunctionalInterface
    public interface Body extends Serializable {
        /** Does the work for one index. */
        void run(int i);
    }

    /** The body of a loop in two dimensions. */
    @FunctionalInterface
    public interface Body2D {
        /** Does the work for one pair of indices. */
        void run(int row, int column);
    }

    private Work() {}

    /** Runs a body for each index from 0 to {@code n - 1}, in any order and at once. No run may write what another uses. */
    public static void forEach(int n, Body body) {
        for (int i = 0; i < n; i++) {
            body.run(i);
        }
    }

    /** The same in two dimensions. It is fastest if neighbouring columns are neighbours in memory. */
    public static void forEach(int rows, int columns, Body2D body) {
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                body.run(row, column);
            }
        }
    }

    /**
     * Sets {@code result[0]} to the sum of the terms for each index from 0 to {@code n - 1}. The order of the additions
     * depends on {@code n} alone, so the same terms give the same bits on each run, on every device and on the JVM.
     */
    public static void sum(int n, IntToDoubleFunction term, double[] result) {
        result[0] = OrderedSum.of(n, term);
    }

    /** The same. The terms are added as doubles, and the sum is rounded once. */
    public static void sum(int n, IntToDoubleFunction term, float[] result) {
        result[0] = (float) OrderedSum.of(n, term);
    }

    /** The same for integers, which wrap around. */
    public static void sum(int n, IntToLongFunction term, long[] result) {
        result[0] = IntStream.range(0, n).mapToLong(term).sum();
    }

    /** The same for integers, which wrap around. */
    public static void sum(int n, IntUnaryOperator term, int[] result) {
        result[0] = IntStream.range(0, n).map(term).sum();
    }

    /**
     * Runs a grid kernel on the JVM: one block after another, with a thread for each of its work-items. It throws what the
     * first failing work-item throws. Outside this call, a grid kernel sees a grid of one work-item.
     *
     * {@snippet :
     * Work.run(Grid.of(1024).withBlock(256), () -> Kernels.reverse(data));
     * }
     *
     * @throws OffloadException with {@link ErrorCode#INVALID_ARGUMENT} unless the block divides the grid and has at most
     *     1,024 work-items
     */
    public static void run(Grid grid, Runnable kernel) {
        JvmBlock.runAll(grid, kernel);
    }

    /** The work-item's place in the grid, in a dimension from 0 to 2. */
    public static int globalId(int dimension) {
        return blockId(dimension) * blockSize(dimension) + threadId(dimension);
    }

    /** The grid's size in a dimension. */
    public static int gridSize(int dimension) {
        return blockCount(dimension) * blockSize(dimension);
    }

    /** The work-item's place in its block. */
    public static int threadId(int dimension) {
        return JvmBlock.item().id(dimension);
    }

    /** The block's size. */
    public static int blockSize(int dimension) {
        return JvmBlock.item().block().size(dimension);
    }

    /** The block's place in the grid. */
    public static int blockId(int dimension) {
        return JvmBlock.item().block().id(dimension);
    }

    /** The number of blocks. */
    public static int blockCount(int dimension) {
        return JvmBlock.item().block().count(dimension);
    }

    /**
     * An array of zeros that the block's work-items share. Call it at the top of the kernel, with a constant length.
     *
     * @param arrayType an array of a primitive type, such as {@code float[].class}
     */
    public static <A> A shared(Class<A> arrayType, int length) {
        return JvmBlock.item().shared(arrayType, length);
    }

    /** Waits for the block's other work-items, whose writes are then visible. One that has returned is not waited for. */
    public static void barrier() {
        JvmBlock.item().block().barrier();
    }

    /** The sum of the block's values. They are added in pairs, in one order on every device. */
    public static int blockSum(int value) {
        return JvmBlock.item().reduce(value, Integer::sum);
    }

    /** As {@link #blockSum(int)}. */
    public static long blockSum(long value) {
        return JvmBlock.item().reduce(value, Long::sum);
    }

    /** As {@link #blockSum(int)}. */
    public static float blockSum(float value) {
        return JvmBlock.item().reduce(value, Float::sum);
    }

    /** As {@link #blockSum(int)}. */
    public static double blockSum(double value) {
        return JvmBlock.item().reduce(value, Double::sum);
    }

    /** The least of the block's values. A NaN gives way to a number. */
    public static int blockMin(int value) {
        return JvmBlock.item().reduce(value, Math::min);
    }

    /** As {@link #blockMin(int)}. */
    public static long blockMin(long value) {
        return JvmBlock.item().reduce(value, Math::min);
    }

    /** As {@link #blockMin(int)}. */
    public static float blockMin(float value) {
        return JvmBlock.item().reduce(value, (a, b) -> b < a || a.isNaN() ? b : a);
    }

    /** As {@link #blockMin(int)}. */
    public static double blockMin(double value) {
        return JvmBlock.item().reduce(value, (a, b) -> b < a || a.isNaN() ? b : a);
    }

    /** The greatest of the block's values. A NaN gives way to a number. */
    public static int blockMax(int value) {
        return JvmBlock.item().reduce(value, Math::max);
    }

    /** As {@link #blockMax(int)}. */
    public static long blockMax(long value) {
        return JvmBlock.item().reduce(value, Math::max);
    }

    /** As {@link #blockMax(int)}. */
    public static float blockMax(float value) {
        return JvmBlock.item().reduce(value, (a, b) -> b > a || a.isNaN() ? b : a);
    }

    /** As {@link #blockMax(int)}. */
    public static double blockMax(double value) {
        return JvmBlock.item().reduce(value, (a, b) -> b > a || a.isNaN() ? b : a);
    }

    /** The sum of the block's values up to and with this work-item's, counting along x, then y, then z. */
    public static int blockScan(int value) {
        return JvmBlock.item().scan(value, Integer::sum);
    }

    /** As {@link #blockScan(int)}. */
    public static long blockScan(long value) {
        return JvmBlock.item().scan(value, Long::sum);
    }

    /** As {@link #blockScan(int)}. */
    public static float blockScan(float value) {
        return JvmBlock.item().scan(value, Float::sum);
    }

    /** As {@link #blockScan(int)}. */
    public static double blockScan(double value) {
        return JvmBlock.item().scan(value, Double::sum);
    }

    /** Adds to an element. The rounding of a sum of reals depends on who comes first; that of {@link #sum} does not. */
    public static int atomicAdd(int[] array, int index, int value) {
        return (int) INTS.getAndAdd(array, index, value);
    }

    /** As {@link #atomicAdd(int[], int, int)}. */
    public static long atomicAdd(long[] array, int index, long value) {
        return (long) LONGS.getAndAdd(array, index, value);
    }

    /** As {@link #atomicAdd(int[], int, int)}. */
    public static float atomicAdd(float[] array, int index, float value) {
        return (float) FLOATS.getAndAdd(array, index, value);
    }

    /** As {@link #atomicAdd(int[], int, int)}. */
    public static double atomicAdd(double[] array, int index, double value) {
        return (double) DOUBLES.getAndAdd(array, index, value);
    }

    /** Lowers an element to a value. */
    public static int atomicMin(int[] array, int index, int value) {
        int old;
        do {
            old = (int) INTS.getVolatile(array, index);
        } while (value < old && !INTS.compareAndSet(array, index, old, value));
        return old;
    }

    /** As {@link #atomicMin(int[], int, int)}. */
    public static long atomicMin(long[] array, int index, long value) {
        long old;
        do {
            old = (long) LONGS.getVolatile(array, index);
        } while (value < old && !LONGS.compareAndSet(array, index, old, value));
        return old;
    }

    /** Raises an element to a value. */
    public static int atomicMax(int[] array, int index, int value) {
        int old;
        do {
            old = (int) INTS.getVolatile(array, index);
        } while (value > old && !INTS.compareAndSet(array, index, old, value));
        return old;
    }

    /** As {@link #atomicMax(int[], int, int)}. */
    public static long atomicMax(long[] array, int index, long value) {
        long old;
        do {
            old = (long) LONGS.getVolatile(array, index);
        } while (value > old && !LONGS.compareAndSet(array, index, old, value));
        return old;
    }

    /** Applies {@code &=} to an element. */
    public static int atomicAnd(int[] array, int index, int value) {
        return (int) INTS.getAndBitwiseAnd(array, index, value);
    }

    /** As {@link #atomicAnd(int[], int, int)}. */
    public static long atomicAnd(long[] array, int index, long value) {
        return (long) LONGS.getAndBitwiseAnd(array, index, value);
    }

    /** Applies {@code |=} to an element. */
    public static int atomicOr(int[] array, int index, int value) {
        return (int) INTS.getAndBitwiseOr(array, index, value);
    }

    /** As {@link #atomicOr(int[], int, int)}. */
    public static long atomicOr(long[] array, int index, long value) {
        return (long) LONGS.getAndBitwiseOr(array, index, value);
    }

    /** Applies {@code ^=} to an element. */
    public static int atomicXor(int[] array, int index, int value) {
        return (int) INTS.getAndBitwiseXor(array, index, value);
    }

    /** As {@link #atomicXor(int[], int, int)}. */
    public static long atomicXor(long[] array, int index, long value) {
        return (long) LONGS.getAndBitwiseXor(array, index, value);
    }

    /** Replaces an element. */
    public static int atomicExchange(int[] array, int index, int value) {
        return (int) INTS.getAndSet(array, index, value);
    }

    /** As {@link #atomicExchange(int[], int, int)}. */
    public static long atomicExchange(long[] array, int index, long value) {
        return (long) LONGS.getAndSet(array, index, value);
    }

    /** Replaces an element if it has the expected value. */
    public static int atomicCompareAndExchange(int[] array, int index, int expected, int value) {
        return (int) INTS.compareAndExchange(array, index, expected, value);
    }

    /** As {@link #atomicCompareAndExchange(int[], int, int, int)}. */
    public static long atomicCompareAndExchange(long[] array, int index, long expected, long value) {
        return (long) LONGS.compareAndExchange(array, index, expected, value);
    }
}
