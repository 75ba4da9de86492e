package org.offload4j.ops;

import java.util.Arrays;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.OffloadException;

/**
 * Reductions, prefix sums, sorting, matrix products and random numbers, on buffers of {@code int}, {@code long}, {@code float}
 * and {@code double}.
 *
 * {@snippet :
 * try (var ops = Ops.on(queue)) {
 *     double total = ops.sum(x).doubleValue();
 *     ops.sort(x);
 * }
 * }
 *
 * <p>The work goes on the queue, after what is there. A method that returns a number waits for it. One that returns an {@link
 * Event} leaves its result on the device, in the first element if it is one number, and does not wait. The same input gives
 * the same bits on each run on one device. Several threads can use one instance.
 *
 * <p>Buffers must be on the queue's device, and an output must not overlap another buffer unless the method allows it. A
 * wrong type, length or overlap throws {@link OffloadException} with {@link ErrorCode#INVALID_ARGUMENT}, and nothing is
 * written. Scratch memory comes from the device's pool, and counts against the quota of the queue's owner.
 */
public final class Ops implements AutoCloseable {
    private final Kernels kernels;

    private Ops(Kernels kernels) {
        this.kernels = kernels;
    }

    /** Keep the result for many operations: it loads the kernels for each element type at their first use. */
    public static Ops on(DeviceQueue queue) {
        return new Ops(new Kernels(queue));
    }

    /** The sum: a {@code Long}, which wraps around, for integers, and a {@code Double} for reals. They are added in that type. */
    public Number sum(DeviceBuffer<?> x) {
        return new Reductions(call("sum"), x).sum(null);
    }

    /** Leaves the {@linkplain #sum(DeviceBuffer) sum} in a buffer of the same type as {@code x}, or of the type that it is added in. */
    public Event sum(DeviceBuffer<?> x, DeviceBuffer<?> result) {
        return new Reductions(call("sum"), x).sum(null, result);
    }

    /** The {@linkplain #sum(DeviceBuffer) sum} of the products of two buffers of one length. */
    public <A> Number dot(DeviceBuffer<A> x, DeviceBuffer<A> y) {
        return new Reductions(call("dot"), x).sum(y);
    }

    /** Leaves the dot product in a buffer, as {@link #sum(DeviceBuffer, DeviceBuffer)} does the sum. */
    public <A> Event dot(DeviceBuffer<A> x, DeviceBuffer<A> y, DeviceBuffer<?> result) {
        return new Reductions(call("dot"), x).sum(y, result);
    }

    /**
     * The least element in its own type, as {@link Math#min} finds it: a NaN wins, and -0.0 is less than 0.0. For an empty buffer
     * it is infinity, or the greatest integer.
     */
    public Number min(DeviceBuffer<?> x) {
        return new Reductions(call("min"), x).extreme(Reductions.Extreme.MIN);
    }

    /** Leaves the {@linkplain #min(DeviceBuffer) least element} in a buffer. */
    public <A> Event min(DeviceBuffer<A> x, DeviceBuffer<A> result) {
        return new Reductions(call("min"), x).extreme(Reductions.Extreme.MIN, result);
    }

    /** The greatest element, as {@link Math#max} finds it. For an empty buffer it is minus infinity, or the least integer. */
    public Number max(DeviceBuffer<?> x) {
        return new Reductions(call("max"), x).extreme(Reductions.Extreme.MAX);
    }

    /** Leaves the {@linkplain #max(DeviceBuffer) greatest element} in a buffer. */
    public <A> Event max(DeviceBuffer<A> x, DeviceBuffer<A> result) {
        return new Reductions(call("max"), x).extreme(Reductions.Extreme.MAX, result);
    }

    /** The first index of the {@linkplain #min(DeviceBuffer) least element}, or -1 for an empty buffer. */
    public long argMin(DeviceBuffer<?> x) {
        return new Reductions(call("argMin"), x)
                .extreme(Reductions.Extreme.ARG_MIN)
                .longValue();
    }

    /** Leaves {@linkplain #argMin(DeviceBuffer) that index} in a buffer. */
    public Event argMin(DeviceBuffer<?> x, DeviceBuffer<long[]> result) {
        return new Reductions(call("argMin"), x).extreme(Reductions.Extreme.ARG_MIN, result);
    }

    /** The first index of the {@linkplain #max(DeviceBuffer) greatest element}, or -1 for an empty buffer. */
    public long argMax(DeviceBuffer<?> x) {
        return new Reductions(call("argMax"), x)
                .extreme(Reductions.Extreme.ARG_MAX)
                .longValue();
    }

    /** Leaves {@linkplain #argMax(DeviceBuffer) that index} in a buffer. */
    public Event argMax(DeviceBuffer<?> x, DeviceBuffer<long[]> result) {
        return new Reductions(call("argMax"), x).extreme(Reductions.Extreme.ARG_MAX, result);
    }

    /** Sets each {@code out[i]} to the sum of {@code x} up to and with {@code i}. The two can be one buffer. */
    public <A> Event prefixSum(DeviceBuffer<A> x, DeviceBuffer<A> out) {
        return Scans.prefixSum(call("prefixSum"), x, out, false);
    }

    /** Sets each {@code out[i]} to the sum of {@code x} before {@code i}, so the first is 0. The two can be one buffer. */
    public <A> Event exclusivePrefixSum(DeviceBuffer<A> x, DeviceBuffer<A> out) {
        return Scans.prefixSum(call("exclusivePrefixSum"), x, out, true);
    }

    /**
     * Copies the elements whose flag is set to the start of {@code out}, in their order, and returns their number.
     *
     * @param keep a {@code boolean}, {@code byte} or {@code int} for each element; any value but 0 keeps it
     * @param out at least as long as {@code x}; the rest of it stays as it is
     */
    public <A> long compact(DeviceBuffer<A> x, DeviceBuffer<?> keep, DeviceBuffer<A> out) {
        Call call = call("compact");
        return call.download(Element.LONG, count -> Scans.compact(call, x, keep, out, count))
                .longValue();
    }

    /** {@linkplain #compact(DeviceBuffer, DeviceBuffer, DeviceBuffer) Compacts}, and leaves the number in a buffer. */
    public <A> Event compact(DeviceBuffer<A> x, DeviceBuffer<?> keep, DeviceBuffer<A> out, DeviceBuffer<long[]> count) {
        return Scans.compact(call("compact"), x, keep, out, count);
    }

    /** Sorts in place, in the order of {@link Arrays#sort(double[])}. It takes scratch memory of the buffer's size. */
    public Event sort(DeviceBuffer<?> keys) {
        return Sorting.sort(call("sort"), keys, null);
    }

    /** {@linkplain #sort(DeviceBuffer) Sorts} the keys, and moves a value with each. Equal keys keep their order. */
    public Event sort(DeviceBuffer<?> keys, DeviceBuffer<?> values) {
        return Sorting.sort(call("sort"), keys, values);
    }

    /**
     * Finds the {@code k} greatest elements of each row, the greatest first. A NaN is greater than any number, and of equal
     * elements the earlier comes first. It suits a small {@code k}; for more than a few hundred on a GPU, sort.
     *
     * @param x the rows, one after another
     * @param values gets {@code k} elements for each row
     * @param indices gets their columns, as {@code int} or {@code long}
     */
    public <A> Event topK(
            long rows, long columns, int k, DeviceBuffer<A> x, DeviceBuffer<A> values, DeviceBuffer<?> indices) {
        return Sorting.topK(call("topK"), rows, columns, k, x, values, indices);
    }

    /**
     * Sets {@code c}, of {@code m} by {@code n}, to the product of {@code a}, of {@code m} by {@code k}, and {@code b}, of
     * {@code k} by {@code n}. All are stored row after row. Integers wrap around.
     */
    public <A> Event matmul(long m, long n, long k, DeviceBuffer<A> a, DeviceBuffer<A> b, DeviceBuffer<A> c) {
        return new Product(call("matmul"), m, n, k, false).run(a, b, c);
    }

    /** As {@link #matmul}, with a {@code b} of {@code n} by {@code k}: the dot product of each row of {@code a} with each of {@code b}. */
    public <A> Event matmulTransposed(long m, long n, long k, DeviceBuffer<A> a, DeviceBuffer<A> b, DeviceBuffer<A> c) {
        return new Product(call("matmulTransposed"), m, n, k, true).run(a, b, c);
    }

    /** Sets {@code y} to {@code a * x + b * y}, for reals. If {@code b} is 0, {@code y} is not read. The two can be one buffer. */
    public <A> Event axpby(double a, DeviceBuffer<A> x, double b, DeviceBuffer<A> y) {
        Call call = call("axpby");
        Element element = call.real("x", x);
        call.expect("y", y, element, x.length());
        call.sameOrApart("x", x, "y", y);
        return call.loop(element, "axpby", x.length(), x.length(), element.box(a), x, element.box(b), y);
    }

    /**
     * Fills a buffer with random reals from 0 up to but without 1, or with random integers of any value. Each is a function of
     * the seed and its index alone, and is the same on every device. They are not fit for cryptography.
     */
    public Event uniform(DeviceBuffer<?> out, long seed) {
        return uniform(out, seed, 0);
    }

    /** Fills a buffer with the {@linkplain #uniform(DeviceBuffer, long) sequence} from the index {@code first} on. */
    public Event uniform(DeviceBuffer<?> out, long seed, long first) {
        Call call = call("uniform");
        return call.loop(call.element("out", out), "uniform", out.length(), out.length(), seed, first, out);
    }

    /** As {@link #uniform(DeviceBuffer, long)}, with normal reals of mean 0 and variance 1. */
    public Event normal(DeviceBuffer<?> out, long seed) {
        return normal(out, seed, 0);
    }

    /** Fills a buffer with the {@linkplain #normal(DeviceBuffer, long) sequence} from the index {@code first} on. */
    public Event normal(DeviceBuffer<?> out, long seed, long first) {
        Call call = call("normal");
        return call.loop(call.real("out", out), "normal", out.length(), out.length(), seed, first, out);
    }

    /** Unloads the kernels once the queued work has ended. It does not block, and leaves the queue open. */
    @Override
    public void close() {
        kernels.close();
    }

    private Call call(String operation) {
        kernels.checkOpen();
        return new Call(operation, kernels);
    }
}
