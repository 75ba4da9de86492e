package org.offload4j.examples;

import java.util.Arrays;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Offload;
import org.offload4j.ops.Ops;

/** A vector search: the stored vectors whose dot products with a query are greatest. The vectors stay on the device. */
public record Search(DeviceQueue queue, Ops ops, DeviceBuffer<float[]> vectors) {
    public int[] nearest(float[] query, int k) {
        long count = vectors.length() / query.length;
        try (var wanted = queue.upload(query);
                var scores = queue.device().allocate(float[].class, count);
                var best = queue.upload(new float[k]);
                var indices = queue.upload(new int[k])) {
            ops.matmul(count, 1, query.length, vectors, wanted, scores);
            ops.topK(1, count, k, scores, best, indices);
            return queue.download(indices);
        }
    }

    static void main() {
        try (var offload = Offload.open();
                var queue = offload.defaultDevice().newQueue();
                var ops = Ops.on(queue)) {
            var vectors = queue.device().allocate(float[].class, 100_000 * 128);
            ops.normal(vectors, 1);
            float[] query = queue.download(vectors.slice(4711 * 128, 128));
            IO.println(Arrays.toString(new Search(queue, ops, vectors).nearest(query, 5)));
        }
    }
}
