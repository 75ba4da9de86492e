package org.offload4j.benchmarks;

import java.util.Random;
import org.offload4j.OffloadKernel;
import org.offload4j.Work;

/** The benchmarks' kernels in Java. The parallel streams call the same methods for each index. */
final class JavaWork {
    private static final double RATE = 0.02;
    private static final double VOLATILITY = 0.3;
    private static final float SOFTENING = 0.01f;

    private JavaWork() {}

    @OffloadKernel
    static void saxpy(int n, float a, float[] x, float[] y) {
        Work.forEach(n, i -> y[i] += a * x[i]);
    }

    @OffloadKernel
    static void stencil(int n, float[] in, float[] out) {
        Work.forEach(n - 2, n - 2, (row, column) -> {
            int at = (row + 1) * n + column + 1;
            out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - n] + in[at + n]);
        });
    }

    @OffloadKernel
    static void product(int n, float[] a, float[] b, float[] c) {
        Work.forEach(n, n, (row, column) -> {
            float sum = 0;
            for (int k = 0; k < n; k++) {
                sum += a[row * n + k] * b[k * n + column];
            }
            c[row * n + column] = sum;
        });
    }

    @OffloadKernel
    static void blackScholes(float[] prices, float[] strikes, float[] years, float[] calls) {
        Work.forEach(calls.length, i -> calls[i] = call(prices[i], strikes[i], years[i]));
    }

    static float call(double price, double strike, double years) {
        double spread = VOLATILITY * Math.sqrt(years);
        double d = (Math.log(price / strike) + (RATE + VOLATILITY * VOLATILITY / 2) * years) / spread;
        return (float) (price * normal(d) - strike * Math.exp(-RATE * years) * normal(d - spread));
    }

    /** The normal distribution, by formula 26.2.17 of Abramowitz and Stegun. */
    private static double normal(double d) {
        double k = 1 / (1 + 0.2316419 * Math.abs(d));
        double series =
                k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
        double tail = 0.3989422804014327 * Math.exp(-d * d / 2) * series;
        return d > 0 ? 1 - tail : tail;
    }

    @OffloadKernel
    static void bodies(float[] x, float[] y, float[] z, float[] mass, float[] vx, float[] vy, float[] vz) {
        Work.forEach(x.length, i -> accelerate(i, x, y, z, mass, vx, vy, vz));
    }

    static void accelerate(int i, float[] x, float[] y, float[] z, float[] mass, float[] vx, float[] vy, float[] vz) {
        float ax = 0;
        float ay = 0;
        float az = 0;
        for (int j = 0; j < x.length; j++) {
            float dx = x[j] - x[i];
            float dy = y[j] - y[i];
            float dz = z[j] - z[i];
            float squared = dx * dx + dy * dy + dz * dz + SOFTENING;
            float pull = mass[j] / (squared * (float) Math.sqrt(squared));
            ax += dx * pull;
            ay += dy * pull;
            az += dz * pull;
        }
        vx[i] += 0.001f * ax;
        vy[i] += 0.001f * ay;
        vz[i] += 0.001f * az;
    }

    static float[] numbers(int length, int seed) {
        Random random = new Random(seed);
        float[] numbers = new float[length];
        for (int i = 0; i < length; i++) {
            numbers[i] = random.nextFloat(0.5f, 1.5f);
        }
        return numbers;
    }
}
