package org.offload4j.itests.javakernels;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.Grid;
import org.offload4j.OffloadKernel;
import org.offload4j.Work;
import org.offload4j.itests.support.Checkout;

/** Holds devices to the JVM's arithmetic. {@code -Dseeds=N} tries more random classes on each. */
class ArithmeticIT extends OnEveryDevice {
    private static final double[] EDGES = {
        0,
        -0.0,
        1,
        -1,
        0.5,
        -1.5,
        2.5,
        0x1p31,
        -0x1p31,
        0x1p63,
        -0x1p63,
        1e-40,
        Double.MIN_VALUE,
        65520,
        1e300,
        709.7,
        -745,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY
    };

    @TempDir
    Path folder;

    @ParameterizedTest
    @MethodSource(DEVICES)
    void randomMethodsGiveTheJvmsBits(String device) throws Exception {
        for (int round = 0; round < Integer.getInteger("seeds", 1); round++) {
            int seed = 1000 * devices().indexOf(device) + round;
            Random random = new Random(seed);
            double[] doubles = doubles(random, 48);
            float[] floats = new float[doubles.length];
            int[] ints = new int[doubles.length];
            long[] longs = new long[doubles.length];
            for (int i = 0; i < doubles.length; i++) {
                floats[i] = (float) doubles[random.nextInt(doubles.length)];
                ints[i] = i % 2 == 0 ? random.nextInt() : (int) doubles[random.nextInt(doubles.length)];
                longs[i] = i % 3 == 0 ? random.nextLong() : (long) doubles[random.nextInt(doubles.length)];
            }
            try (var kernels = Compiled.on(device, compile("Seed" + seed, RandomJava.write("Seed" + seed, seed)))) {
                kernels.assertSameAsJvm(
                        "all",
                        Grid.of(ints.length),
                        ints,
                        longs,
                        floats,
                        doubles,
                        new long[ints.length * RandomJava.METHODS]);
                kernels.assertSameAsJvm(
                        "blocks",
                        Grid.of(ints.length).withBlock(8),
                        ints,
                        longs,
                        floats,
                        doubles,
                        new long[ints.length]);
            }
        }
    }

    /** gcc 12 gets each of these wrong, unless it is kept from that. */
    static final class Tempting {
        private Tempting() {}

        @OffloadKernel
        static void complexProducts(double[] a, double[] b, double[] out) {
            Work.forEach(a.length / 2, i -> {
                double real = a[2 * i] * b[2 * i] - a[2 * i + 1] * b[2 * i + 1];
                double imaginary = a[2 * i] * b[2 * i + 1] + a[2 * i + 1] * b[2 * i];
                out[2 * i] = real;
                out[2 * i + 1] = imaginary;
            });
        }

        @OffloadKernel
        static void throughFloats(double[] a) {
            Work.forEach(1, i -> {
                float first = (float) a[0];
                float second = (float) a[1];
                a[0] = first;
                a[1] = second;
            });
        }

        @OffloadKernel
        static void zeros(double[] out) {
            Work.forEach(1, i -> {
                int zero = 0;
                out[0] = 0f - i;
                out[1] = -Math.abs(out[1]) + 0;
                out[2] = zero - (double) i;
            });
        }
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void anOptimiserChangesNoBit(String device) {
        Random random = new Random(3);
        double[] a = random.doubles(64).toArray();
        try (var kernels = Compiled.on(device, Tempting.class)) {
            kernels.assertSameAsJvm(
                    "complexProducts", Grid.of(1), a, random.doubles(64).toArray(), new double[64]);
            kernels.assertSameAsJvm("throughFloats", Grid.of(1), a);
            kernels.assertSameAsJvm("zeros", Grid.of(1), new double[3]);
        }
    }

    static final class Functions {
        static final int COUNT = 18;

        private Functions() {}

        @OffloadKernel
        static void exact(double[] x, double[] y, double[] out) {
            Work.forEach(x.length, COUNT, (i, function) -> out[i * COUNT + function] = strict(function, x[i], y[i]));
        }

        private static double strict(int function, double x, double y) {
            return switch (function) {
                case 0 -> StrictMath.sin(x);
                case 1 -> StrictMath.cos(x);
                case 2 -> StrictMath.tan(x);
                case 3 -> StrictMath.asin(x);
                case 4 -> StrictMath.acos(x);
                case 5 -> StrictMath.atan2(x, y);
                case 6 -> StrictMath.sinh(x);
                case 7 -> StrictMath.cosh(x);
                case 8 -> StrictMath.tanh(x);
                case 9 -> StrictMath.exp(x);
                case 10 -> StrictMath.expm1(x);
                case 11 -> StrictMath.log(x);
                case 12 -> StrictMath.log10(x);
                case 13 -> StrictMath.log1p(x);
                case 14 -> StrictMath.pow(x, y);
                case 15 -> StrictMath.cbrt(x);
                case 16 -> StrictMath.hypot(x, y);
                default -> StrictMath.IEEEremainder(x, y);
            };
        }

        @OffloadKernel
        static void own(double[] x, double[] exp, double[] log) {
            Work.forEach(x.length, i -> {
                exp[i] = Math.exp(x[i]);
                log[i] = Math.log(x[i]);
            });
        }

        @OffloadKernel(fastMath = true)
        static void fast(float[] x) {
            Work.forEach(x.length, i -> x[i] = (float) Math.sin(x[i]) + (float) Math.pow(x[i], 1.5));
        }
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void mathKeepsItsDocumentedError(String device) {
        Random random = new Random(5);
        try (var kernels = Compiled.on(device, Functions.class)) {
            kernels.assertSameAsJvm(
                    "exact",
                    Grid.of(256),
                    doubles(random, 60),
                    random.doubles(60, -9, 9).toArray(),
                    new double[60 * Functions.COUNT]);

            double[] x = doubles(random, 400);
            Object[] results =
                    kernels.onDevice("own", Grid.of(x.length), x, new double[x.length], new double[x.length]);
            for (int i = 0; i < x.length; i++) {
                assertThat(Exactly.ulpsFromExp(x[i], ((double[]) results[1])[i]))
                        .as("exp(%s)", x[i])
                        .isLessThan(1);
                assertThat(Exactly.ulpsFromLog(x[i], ((double[]) results[2])[i]))
                        .as("log(%s)", x[i])
                        .isLessThan(1);
            }

            float[] fast = (float[]) kernels.onDevice("fast", Grid.of(1), new float[] {4})[0];
            assertThat(fast[0]).isBetween(7.24319f, 7.24321f);
        }
        assertThat(offload.images().translate(Functions.class).text().orElseThrow())
                .contains("sinf(", "powf(");
    }

    /** A later JDK may write one of them in a way that cannot be translated. */
    @Test
    void everyMethodOfNumbersInTheJdkIsTranslated() throws Exception {
        String calls = Stream.of(
                        Math.class,
                        StrictMath.class,
                        Integer.class,
                        Long.class,
                        Short.class,
                        Byte.class,
                        Float.class,
                        Double.class)
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(method -> Modifier.isStatic(method.getModifiers())
                        && method.getReturnType().isPrimitive()
                        && Stream.of(method.getParameterTypes()).allMatch(Class::isPrimitive)
                        && !method.getName().equals("random"))
                .map(ArithmeticIT::call)
                .sorted()
                .collect(joining("\n"));
        Class<?> all = compile(
                "All",
                "class All { @org.offload4j.OffloadKernel static void all(double[] x) { org.offload4j.Work.forEach(1, i -> {\n"
                        + calls + "}); } }");

        assertThat(offload.images().translate(all).text().orElseThrow()).contains("Long_expand_");
    }

    private static String call(Method method) {
        String arguments = Stream.of(method.getParameterTypes())
                .map(type -> "(" + type + ") x[0]")
                .collect(joining(", "));
        return "x[1] = %s.%s(%s)%s;"
                .formatted(
                        method.getDeclaringClass().getSimpleName(),
                        method.getName(),
                        arguments,
                        method.getReturnType() == boolean.class ? " ? 1 : 0" : "");
    }

    private static double[] doubles(Random random, int count) {
        return IntStream.range(0, count)
                .mapToDouble(i -> i < EDGES.length
                        ? EDGES[i]
                        : switch (i % 4) {
                            case 0 -> Double.longBitsToDouble(random.nextLong());
                            case 1 -> random.nextDouble(-745, 710);
                            default -> random.nextDouble(-1, 2);
                        })
                .toArray();
    }

    private Class<?> compile(String name, String source) throws Exception {
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-nowarn",
                                "-proc:none",
                                "-cp",
                                Checkout.jar("api-bundle").toString(),
                                file.toString()))
                .isZero();
        return new URLClassLoader(new URL[] {folder.toUri().toURL()}, Work.class.getClassLoader()).loadClass(name);
    }
}
