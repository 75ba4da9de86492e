package org.offload4j.report;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.ops.Ops;

/** The rows that compare {@link Ops} with CUB and cuBLAS. A sample is one operation and its wait. */
record Operations(DeviceQueue queue, Runnable operation, Runnable check) implements Workload {
    static Workload sum(Device device, int n) {
        DeviceQueue queue = device.newQueue();
        Ops ops = Ops.on(queue);
        var x = Workload.upload(queue, n, i -> i % 4);
        var sum = device.allocate(float[].class, 1);
        float expected = (float) IntStream.range(0, n).map(i -> i % PERIOD % 4).sum();
        return new Operations(
                queue, () -> ops.sum(x, sum), () -> Workload.expect("sum", queue.download(sum), _ -> expected, 0));
    }

    static Workload prefixSum(Device device, int n) {
        DeviceQueue queue = device.newQueue();
        Ops ops = Ops.on(queue);
        var x = device.allocate(int[].class, n);
        var sums = device.allocate(int[].class, n);
        queue.fill(x, 1);
        return new Operations(
                queue, () -> ops.prefixSum(x, sums), () -> Workload.expectCounting("sums", queue.download(sums), 1));
    }

    static Workload sort(Device device, int n) {
        DeviceQueue queue = device.newQueue();
        Ops ops = Ops.on(queue);
        var unsorted = device.allocate(int[].class, n);
        var keys = device.allocate(int[].class, n);
        ops.uniform(unsorted, 1);
        Runnable sort = () -> {
            queue.copy(unsorted, keys);
            ops.sort(keys);
        };
        return new Operations(queue, sort, () -> {
            int[] expected = queue.download(unsorted);
            Arrays.parallelSort(expected);
            Failure.unless(Arrays.equals(queue.download(keys), expected), "the keys are not sorted");
        });
    }

    /** The matrices are the largest squares of at most {@code n} elements. */
    static Workload matmul(Device device, int n) {
        DeviceQueue queue = device.newQueue();
        Ops ops = Ops.on(queue);
        int side = (int) Math.sqrt(n);
        var a = Workload.upload(queue, side * side, _ -> 0.5);
        var b = Workload.upload(queue, side * side, _ -> 4);
        var c = device.allocate(float[].class, a.length());
        return new Operations(
                queue,
                () -> ops.matmul(side, side, side, a, b, c),
                () -> Workload.expect("c", queue.download(c), _ -> 2.0 * side, 0));
    }

    @Override
    public void sample() {
        operation.run();
        queue.finish();
    }

    /** The outputs began undefined, and every sample writes all of them. */
    @Override
    public void verify() {
        check.run();
    }
}
