package org.offload4j.itests.javakernels;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.offload4j.OffloadGridKernel;
import org.offload4j.OffloadKernel;
import org.offload4j.Work;

/** Kernels that between them use each part of Java that can be translated. */
final class Language {
    static final int[] PRIMES = {2, 3, 5, 7, 11};
    static final double[] HALVES =
            IntStream.range(0, 8).mapToDouble(i -> Math.scalb(1.0, -i)).toArray();
    static final boolean[] FLAGS = {true, false, true};
    static final long BIG = Long.parseLong("-9223372036854775808");
    static final Vector UP = new Vector(0, 1);

    record Vector(float x, float y) {
        Vector(float both) {
            this(both, both);
        }

        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y);
        }
    }

    record Ray(Vector from, byte steps, boolean lit, long id) {
        Ray {
            steps = steps < 0 ? 0 : steps;
        }
    }

    private Language() {}

    @OffloadKernel
    static void types(
            byte b,
            short s,
            char c,
            boolean z,
            long j,
            double d,
            byte[] bytes,
            short[] shorts,
            char[] chars,
            boolean[] flags,
            long[] longs,
            double[] doubles) {
        Work.forEach(bytes.length, i -> {
            longs[i] = longs[i] * j + BIG + bytes[i] + shorts[i] + chars[i] + b + s + c;
            doubles[i] = doubles[i] / d + HALVES[i % 8];
            bytes[i] = (byte) (bytes[i] >>> 1);
            shorts[i]++;
            chars[i] = (char) (chars[i] - 2);
            flags[i] ^= z && FLAGS[i % 3];
        });
    }

    @OffloadKernel
    static void control(int[] in, int[] out) {
        Work.forEach(in.length, i -> {
            int x = in[i];
            int sum = 0;
            outer:
            for (int a = 0; a < 6; a++) {
                for (int b = 9; b >= a; b -= 2) {
                    if ((a + b + x) % 7 == 0) {
                        continue outer;
                    } else if ((a * b > 20 && (x & 1) == 0) || sum < -1000) {
                        break outer;
                    }
                    sum += a * b + in[a + b];
                }
            }
            do {
                x /= 3;
                sum++;
            } while (x != 0);
            for (int prime : PRIMES) {
                sum += sum % prime == 0
                        ? prime
                        : switch (prime) {
                            case 2, 3 -> 10;
                            case 5 -> {
                                int turns = 0;
                                while (turns * turns < i) {
                                    turns++;
                                }
                                yield turns;
                            }
                            default -> i > 3 ? -1 : -2;
                        };
            }
            if (i == 5) {
                return;
            }
            out[i] = sum + fallThrough(in[i] & 7) + sparse(in[i] % 3 * 1000);
        });
    }

    @SuppressWarnings({"fallthrough", "StatementSwitchToExpressionSwitch"})
    private static int fallThrough(int x) {
        int result = 0;
        switch (x) {
            case 0:
                result += 1;
            // fall through
            case 1:
                result += 2;
                break;
            default:
                result += 4;
            // fall through
            case 3:
                result += 8;
        }
        return result;
    }

    private static int sparse(int x) {
        return switch (x) {
            case -2000 -> 1;
            case 1000 -> 2;
            default -> 3;
        };
    }

    /** An operand that was read before a store keeps its old value. */
    @OffloadKernel
    static void order(int[] a) {
        Work.forEach(a.length / 4, i -> {
            int at = 4 * i;
            int x = a[at];
            a[at + 1] = x++ + x * ++x - (x = a[at + 2]) + x;
            a[at + 2] = a[at] + bump(a, at) + a[at] + (a[at] = 5) + a[at]--;
            a[++at + 2] = at;
        });
    }

    private static int bump(int[] a, int at) {
        return ++a[at];
    }

    @OffloadKernel
    static void records(Ray ray, Vector step, float[] out) {
        Work.forEach(out.length, i -> {
            Vector at = i % 2 == 0 ? ray.from() : new Vector(i);
            Ray own = new Ray(at, (byte) (ray.steps() - i), !ray.lit(), ray.id() + 1);
            for (int k = 0; k < own.steps(); k++) {
                at = at.plus(step).plus(UP);
            }
            out[i] = own.lit() ? at.x() : at.y() * own.id() + own.from().x();
        });
    }

    @OffloadKernel
    static void arrays(int[] first, int[] second, int[] out) {
        int[] weights = {1, 2, first.length};
        Work.forEach(out.length, i -> {
            int[] previous = new int[4];
            int[] current = filled(i);
            for (int round = 0; round < 3; round++) {
                int[] fresh = new int[2];
                fresh[round % 2] += weights[round];
                for (int k = 0; k < current.length; k++) {
                    previous[k] += current[3 - k] + fresh[k % 2];
                }
                int[] swap = previous;
                previous = current;
                current = swap;
            }
            int[] chosen = i % 3 == 0 ? first : second;
            out[i] = total(current) + total(chosen) + total(PRIMES) + chosen.length;
        });
    }

    private static int[] filled(int value) {
        int[] made = new int[4];
        Arrays.fill(made, value);
        return made;
    }

    private static int total(int[] values) {
        int sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    @OffloadKernel
    static void stencil(int rows, int columns, float[] in, float[] out) {
        Work.forEach(rows, columns, (row, column) -> {
            int at = row * columns + column;
            if (row > 0 && row < rows - 1 && column > 0 && column < columns - 1) {
                out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]) * in[at] + out[at];
            }
        });
    }

    /** Each loop sees all that the one before has written. */
    @OffloadKernel
    static void centre(float[] x, float[] mirrored, double[] total) {
        Work.sum(x.length, i -> x[i], total);
        float mean = (float) total[0] / x.length;
        Work.forEach(x.length, i -> x[i] -= mean);
        if (x.length > 1) {
            Work.forEach(x.length, i -> mirrored[i] = x[x.length - 1 - i]);
        }
    }

    @OffloadKernel
    static void sums(int n, float[] real, long[] wide, int[] narrow) {
        Work.sum(n, i -> 1.0 / (i + 1), real);
        Work.sum(n, Language::square, wide);
        Work.sum(n, i -> i * 1_000_003, narrow);
    }

    private static long square(long x) {
        return x * x;
    }

    @OffloadKernel
    static void atomics(int[] in, int[] ints, long[] longs, float[] floats, double[] doubles) {
        Work.forEach(in.length, i -> {
            Work.atomicAdd(ints, in[i] & 3, 1);
            Work.atomicMin(ints, 4, in[i]);
            Work.atomicXor(ints, 5, in[i]);
            Work.atomicOr(ints, 6, 1 << i);
            Work.atomicAdd(ints, 8, Work.atomicExchange(ints, 7, 1));
            Work.atomicMax(longs, 0, 5L * in[i]);
            Work.atomicAnd(longs, 1, ~(1L << i));
            Work.atomicAdd(longs, 3, Work.atomicCompareAndExchange(longs, 2, 0, 7));
            Work.atomicAdd(floats, 0, 0.5f);
            Work.atomicAdd(doubles, 0, i);
        });
    }

    @OffloadGridKernel
    static void blocks(float[] x, long[] scans, int[] ids) {
        float[] tile = Work.shared(float[].class, 64);
        int[] count = Work.shared(int[].class, 1);
        int me = Work.threadId(1) * Work.blockSize(0) + Work.threadId(0);
        int at = Work.globalId(1) * Work.gridSize(0) + Work.globalId(0);
        tile[me] = x[at];
        Work.atomicAdd(count, 0, 1);
        Work.barrier();
        for (int round = 0; round < 2; round++) {
            rotate(tile, me, count[0]);
        }
        x[at] = tile[me] + Work.blockSum(tile[me]) + Work.blockMax(tile[me]) + tile[63];
        scans[at] = Work.blockScan((long) at) + Work.blockMin(at);
        ids[at] = 100 * Work.blockId(0) + 10 * Work.blockId(1) + Work.blockCount(0);
    }

    private static void rotate(float[] tile, int me, int size) {
        float next = tile[(me + 1) % size];
        Work.barrier();
        tile[me] = next;
        Work.barrier();
    }

    /** Work-items that are done return before the next barrier. */
    @OffloadGridKernel
    static void tree(int[] out) {
        int[] sums = Work.shared(int[].class, 8);
        int me = Work.threadId(0);
        sums[me] = me + 1;
        Work.barrier();
        for (int active = 4; active > 0; active >>= 1) {
            if (me >= active) {
                return;
            }
            sums[me] += sums[me + active];
            Work.barrier();
        }
        out[0] = sums[0];
    }

    /** A CPU runs these inner loops for many indices at once. */
    @OffloadKernel
    static void innerLoops(int taps, float[] in, float[] out, double[] total) {
        Work.forEach(out.length, i -> {
            float sum = mix(in[i], 1);
            byte count = (byte) i;
            boolean odd = false;
            int k;
            for (k = 0; k < taps; k++) {
                float part = k;
                for (int j = taps - 1; j > 0; j--) {
                    part = mix(part, in[i + j]);
                }
                odd ^= in[i + k] > 0.5f;
                count = (byte) (count + 77);
                sum += odd ? part : -part;
            }
            out[i] = sum * count + k;
        });
        Work.sum(
                out.length,
                i -> {
                    float product = 1;
                    for (int k = 0; k < taps; k++) {
                        product *= in[i + k];
                    }
                    return product;
                },
                total);
    }

    /** Each run reads what it has just written, through indices that are not seen to be the same. */
    @OffloadKernel
    static void ownStores(int zero, int[] a, int[] b) {
        Work.forEach(a.length / 2, i -> {
            a[2 * i] = i;
            a[2 * i + 1] += a[2 * i + zero];
        });
        Work.forEach(b.length / 4, i -> {
            for (int k = 1; k < 4; k++) {
                b[4 * i + k] += b[4 * i + k - 1 + zero];
            }
        });
    }

    /** An index that came from a counter keeps its value when a later loop uses that counter again. */
    @OffloadKernel
    @SuppressWarnings("LabelledBreakTarget")
    static void counterUsedTwice(int[] in, int[] out) {
        Work.forEach(out.length, i -> {
            int k;
            int after;
            search:
            {
                for (k = 0; k < 8; k++) {
                    after = k + 1;
                    if (in[k] > 0) {
                        break search;
                    }
                }
                return;
            }
            if (i % 2 == 0) {
                for (k = 0; k < 4; k++) {
                    out[i] += in[after];
                }
            }
            out[i] += k;
        });
    }

    /** Constant arguments rule out a loop, and give an array its length. */
    @OffloadKernel
    static void constants(int[] out) {
        Work.forEach(out.length / 2, i -> {
            Arrays.fill(out, 2 * i, 2 * i + 2, scaled(3, i));
            halve(out, 2 * i, false);
            halve(out, 2 * i + 1, true);
        });
    }

    private static int scaled(int bits, int value) {
        int[] values = new int[(1 << bits) / 2 + (bits & 1)];
        Arrays.fill(values, value);
        return values[values.length - 1] * values.length;
    }

    private static void halve(int[] values, int at, boolean wanted) {
        if (wanted) {
            for (int k = 0; k < 2; k++) {
                values[at] /= 2;
            }
        }
    }

    private static float mix(float a, float b) {
        return a * 0.3f + b;
    }
}
