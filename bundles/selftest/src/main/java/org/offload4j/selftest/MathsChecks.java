package org.offload4j.selftest;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Program;

/** Holds every maths function of offload.h to the error that docs/maths.md states for any device. */
final class MathsChecks {
    static final List<Check> ALL = List.of(
            Check.of("maths.functions", MathsChecks::ofFloats), Check.of("maths.doubles", MathsChecks::ofDoubles));

    private static final List<MathsFunction> FUNCTIONS = List.of(MathsFunction.values());

    /** OpenCL's bound for the square root of a float, which is elsewhere rounded correctly. */
    private static final int OPENCL_SQRT_ULPS = 3;

    private record Arguments(double x, double y) {}

    private final DeviceQueue queue;
    private final Program program;
    private final boolean isOpenCl;

    /** The first wrong result of each function, so that one run on a device tells all. */
    private final Map<String, String> mistakes = new LinkedHashMap<>();

    private MathsChecks(Fixture fixture) {
        queue = fixture.newQueue();
        program = fixture.load(Images.Source.MATHS);
        isOpenCl = fixture.device().info().architecture().equals("opencl");
    }

    private static void ofFloats(Fixture fixture) {
        MathsChecks checks = new MathsChecks(fixture);
        checks.floats();
        checks.expectNoMistakes();
    }

    private static void ofDoubles(Fixture fixture) {
        MathsChecks checks = new MathsChecks(fixture);
        checks.meanings();
        checks.doubles();
        checks.expectNoMistakes();
    }

    private void expectNoMistakes() {
        Expect.that(mistakes.isEmpty(), String.join("; ", mistakes.values()));
    }

    private void meanings() {
        double[] expected = {
            Math.sqrt(2),
            1 / 3.0,
            3 * Float.BYTES,
            -1,
            0xffffffffL,
            -5e9,
            2,
            3,
            Float.MAX_VALUE,
            Float.MIN_NORMAL,
            Math.ulp(1f),
            Double.MAX_VALUE,
            Double.MIN_NORMAL,
            Math.ulp(1.0),
            Math.PI,
            Math.E,
            Double.NEGATIVE_INFINITY,
            Double.POSITIVE_INFINITY,
            Double.NaN
        };
        DeviceBuffer<double[]> results = queue.upload(new double[expected.length]);
        queue.launch(program.kernel("meanings"), Grid.of(1), 2f, -1, results);
        Expect.same("the results of the kernel meanings", expected, queue.download(results));
    }

    private void floats() {
        List<Arguments> all = arguments(Float.MIN_VALUE, Float.MAX_VALUE);
        float[] xs = new float[all.size()];
        float[] ys = new float[all.size()];
        for (int i = 0; i < xs.length; i++) {
            xs[i] = (float) all.get(i).x();
            ys[i] = (float) all.get(i).y();
        }
        float[] found = run("floats", xs.length, xs, ys, new float[xs.length * FUNCTIONS.size()]);
        for (int i = 0; i < found.length; i++) {
            compareFloat(
                    FUNCTIONS.get(i % FUNCTIONS.size()), xs[i / FUNCTIONS.size()], ys[i / FUNCTIONS.size()], found[i]);
        }
    }

    private void doubles() {
        List<Arguments> all = arguments(Double.MIN_VALUE, Double.MAX_VALUE);
        double[] xs = all.stream().mapToDouble(Arguments::x).toArray();
        double[] ys = all.stream().mapToDouble(Arguments::y).toArray();
        double[] found = run("doubles", xs.length, xs, ys, new double[xs.length * FUNCTIONS.size()]);
        for (int i = 0; i < found.length; i++) {
            compareDouble(
                    FUNCTIONS.get(i % FUNCTIONS.size()), xs[i / FUNCTIONS.size()], ys[i / FUNCTIONS.size()], found[i]);
        }
    }

    private <A> A run(String kernel, int count, A xs, A ys, A room) {
        DeviceBuffer<A> results = queue.upload(room);
        queue.launch(
                program.kernel(kernel),
                Grid.of(count),
                count,
                FUNCTIONS.size(),
                queue.upload(xs),
                queue.upload(ys),
                results);
        return queue.download(results);
    }

    /** Special values, and then the same random ones on every run. C lets fmin choose between zeros of unlike signs. */
    private static List<Arguments> arguments(double least, double greatest) {
        List<Arguments> all = new ArrayList<>();
        double infinity = Double.POSITIVE_INFINITY;
        // At the greatest number itself, an error that is allowed could overflow.
        double huge = 0.9 * greatest;
        for (double x : new double[] {0, 3 * least, 0.5, 1, 2.5, Math.PI / 2, 1e22, huge, infinity, Double.NaN}) {
            for (double y : new double[] {0, -3, 0.5, infinity, Double.NaN}) {
                all.add(new Arguments(x, y));
                all.add(new Arguments(-x, x == 0 && y == 0 ? -y : y));
            }
        }
        SplittableRandom random = new SplittableRandom(1);
        int twos = Math.getExponent(greatest);
        for (int round = 0; round < 20; round++) {
            IntStream.of(0, 1, 3, 5, Math.getExponent(twos) + 1, random.nextInt(40), random.nextInt(-twos, twos))
                    .mapToDouble(power -> Math.scalb(random.nextDouble(-1, 1), power))
                    .forEach(x -> all.add(new Arguments(x, random.nextDouble(-20, 20))));
        }
        return all;
    }

    private void compareFloat(MathsFunction function, float x, float y, float found) {
        double exact = function.ofFloats(x, y);
        // OpenCL lets a device take a subnormal float for zero.
        if (isOpenCl && (isSubnormalFloat(x) || (isSubnormalFloat(exact) && found == 0))) {
            return;
        }
        int ulps = isOpenCl && function == MathsFunction.SQRT ? OPENCL_SQRT_ULPS : function.ulps();
        double tolerance = ulps * (double) Math.ulp((float) scaleOfError(function, x, exact));
        if (!isNear(function, found, exact, (float) exact, tolerance)) {
            note(function, "float", x, y, found, (float) exact);
        }
    }

    private void compareDouble(MathsFunction function, double x, double y, double found) {
        double exact = function.ofDoubles(x, y);
        // The reference is itself a double, which may be an ulp out.
        int ulps = function.ulps() == 0 ? 0 : function.ulps() + 1;
        if (!isNear(function, found, exact, exact, ulps * Math.ulp(scaleOfError(function, x, exact)))) {
            note(function, "double", x, y, found, exact);
        }
    }

    private static boolean isSubnormalFloat(double x) {
        return x != 0 && Math.abs(x) < Float.MIN_NORMAL;
    }

    /** Below zero lgamma has many roots, near which only the absolute error is small. */
    private static double scaleOfError(MathsFunction function, double x, double exact) {
        return function == MathsFunction.LGAMMA && x < 0 ? Math.max(Math.abs(exact), 1) : exact;
    }

    private static boolean isNear(
            MathsFunction function, double found, double exact, double rounded, double tolerance) {
        if (found == 0 && rounded == 0) {
            // PoCL drops the sign where tgamma underflows.
            return Double.compare(found, rounded) == 0 || function == MathsFunction.TGAMMA;
        }
        return Double.compare(found, rounded) == 0
                || (Double.isFinite(rounded) && Math.abs(found - exact) <= tolerance);
    }

    private void note(MathsFunction function, String type, Number x, Number y, Number found, Number wanted) {
        String name = type + " " + function.name().toLowerCase(Locale.ROOT).replace("_", "'s ");
        mistakes.putIfAbsent(name, "%s at x = %s, y = %s is %s, not %s".formatted(name, x, y, found, wanted));
    }
}
