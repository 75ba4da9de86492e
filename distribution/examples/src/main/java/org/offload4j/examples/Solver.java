package org.offload4j.examples;

import java.util.Arrays;
import java.util.Locale;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Offload;
import org.offload4j.ops.Ops;

/** Solves {@code matrix x = b} by conjugate gradients, for a symmetric and positive definite matrix that stays on the device. */
public record Solver(DeviceQueue queue, Ops ops, DeviceBuffer<double[]> matrix) {
    public double[] solve(double[] b, double tolerance) {
        try (var x = queue.upload(new double[b.length]);
                var r = queue.upload(b);
                var p = queue.upload(b);
                var q = queue.upload(b)) {
            double rr = ops.dot(r, r).doubleValue();
            for (int round = 0; round < b.length && rr > tolerance * tolerance; round++) {
                ops.matmul(b.length, 1, b.length, matrix, p, q);
                double step = rr / ops.dot(p, q).doubleValue();
                ops.axpby(step, p, 1, x);
                ops.axpby(-step, q, 1, r);
                double before = rr;
                rr = ops.dot(r, r).doubleValue();
                ops.axpby(1, r, rr / before, p);
            }
            return queue.download(x);
        }
    }

    /** A matrix whose elements fall off with their distance from the diagonal. */
    public static double[] sample(int n) {
        double[] matrix = new double[n * n];
        Arrays.setAll(matrix, at -> 1.0 / (1 + Math.abs(at / n - at % n)));
        return matrix;
    }

    static void main() {
        int n = 1000;
        double[] matrix = sample(n);
        double[] rowSums = new double[n];
        Arrays.setAll(
                rowSums, row -> Arrays.stream(matrix, row * n, (row + 1) * n).sum());
        try (var offload = Offload.open();
                var queue = offload.defaultDevice().newQueue();
                var ops = Ops.on(queue)) {
            double[] x = new Solver(queue, ops, queue.upload(matrix)).solve(rowSums, 1e-9);
            IO.println(String.format(Locale.ROOT, "[%.3f, %.3f, %.3f]", x[0], x[n / 2], x[n - 1]));
        }
    }
}
