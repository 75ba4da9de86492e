package org.offload4j.itests.kernels;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.HeapSettings;
import org.offload4j.Kernel;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;

class ExamplesIT {
    private final Offload offload = Offload.open();
    private final Device device = offload.device("host");
    private final DeviceQueue queue = device.newQueue();
    private final Random random = new Random(1);

    @AfterEach
    void close() {
        offload.close();
    }

    private Kernel kernel(String name) {
        return device.compile(Checkout.example(name + ".c")).kernel(name);
    }

    /** Small whole numbers, so that sums are exact in any order. */
    private float[] floats(int length) {
        float[] values = new float[length];
        IntStream.range(0, length).forEach(i -> values[i] = random.nextInt(-8, 9));
        return values;
    }

    private static double sum(float[] values) {
        return IntStream.range(0, values.length).mapToDouble(i -> values[i]).sum();
    }

    @Test
    void reduce() {
        float[] x = floats(100_003);
        var sums = device.allocate(float[].class, 20);
        queue.launch(
                kernel("reduce"),
                Grid.of(20 * 128).withBlock(128).withSharedBytes(128 * Float.BYTES),
                x.length,
                queue.upload(x),
                sums);
        assertThat(sum(queue.download(sums))).isEqualTo(sum(x));
    }

    @Test
    void matmul() {
        int rows = 37;
        int depth = 50;
        int columns = 21;
        float[] a = floats(rows * depth);
        float[] b = floats(depth * columns);
        float[] expected = new float[rows * columns];
        for (int i = 0; i < expected.length; i++) {
            for (int k = 0; k < depth; k++) {
                expected[i] += a[i / columns * depth + k] * b[k * columns + i % columns];
            }
        }
        var c = device.allocate(float[].class, expected.length);
        queue.launch(
                kernel("matmul"),
                Grid.of(32, 48).withBlock(16, 16),
                rows,
                depth,
                columns,
                queue.upload(a),
                queue.upload(b),
                c);
        assertThat(queue.download(c)).containsExactly(expected);
    }

    @Test
    void histogram() {
        byte[] bytes = new byte[300_001];
        random.nextBytes(bytes);
        int[] expected = new int[256];
        for (byte value : bytes) {
            expected[value & 255]++;
        }
        var bins = queue.upload(new int[256]);
        queue.launch(kernel("histogram"), Grid.of(6400), bytes.length, queue.upload(bytes), bins);
        assertThat(queue.download(bins)).containsExactly(expected);
    }

    /** The heap holds the nodes of one round only, so the second needs those of the first back. */
    @Test
    void chains() {
        int count = 65_536;
        device.resetHeap(new HeapSettings(16L * count, HeapSettings.Allocator.REUSING, false));
        Program program = device.compile(Checkout.example("chains.c"));
        var buckets = queue.upload(new long[1001]);
        var counts = device.allocate(int[].class, 4);
        for (int round = 0; round < 2; round++) {
            long[] keys = random.longs(count, -50, 5000).toArray();
            long[] wanted = {-50, 7, 4999, 5000};
            queue.launch(program.kernel("insert"), Grid.of(count), count, queue.upload(keys), 1001, buckets);
            queue.launch(program.kernel("count"), Grid.of(4), 4, queue.upload(wanted), 1001, buckets, counts);
            queue.launch(program.kernel("clear"), Grid.of(1001), 1001, buckets);
            assertThat(queue.download(counts))
                    .containsExactly(LongStream.of(wanted)
                            .mapToInt(key -> (int) LongStream.of(keys)
                                    .filter(each -> each == key)
                                    .count())
                            .toArray());
        }
    }
}
