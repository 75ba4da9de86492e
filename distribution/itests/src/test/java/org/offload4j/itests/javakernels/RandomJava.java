package org.offload4j.itests.javakernels;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a class of random methods, over all the operators, conversions and kinds of statement, and a kernel that calls them. */
final class RandomJava {
    static final int METHODS = 12;

    private static final List<String> TYPES = List.of("int", "long", "float", "double");
    private static final Map<String, List<String>> CONSTANTS = Map.of(
            "int", List.of("0", "1", "-1", "7", "33", "-100", "Integer.MIN_VALUE", "Integer.MAX_VALUE"),
            "long", List.of("0L", "-1L", "65L", "3000000000L", "Long.MIN_VALUE", "Long.MAX_VALUE"),
            "float", List.of("-0f", "0.5f", "0.1f", "-2.5f", "3e9f", "Float.NaN", "Float.MIN_VALUE", "Float.MAX_VALUE"),
            "double",
                    List.of(
                            "0d",
                            "0.49999999999999994",
                            "-0.1",
                            "1e19",
                            "Double.NEGATIVE_INFINITY",
                            "Double.MIN_NORMAL"));

    /** I, L, F and D after a $ stand for an expression of that type, T for one of the form's own type and Z for a condition. */
    private static final List<String> OF_ALL = List.of(
            "$T + $T",
            "$T - $T",
            "$T * $T",
            "$T * $T + $T",
            "- $T",
            "$Z ? $T : $T",
            "Math.min($T, $T)",
            "Math.max($T, $T)",
            "Math.abs($T)",
            "$I",
            "$L",
            "$F",
            "$D");

    private static final List<String> OF_INTEGERS = List.of(
            "$T & $T",
            "$T | $T",
            "$T ^ $T",
            "~$T",
            "$T << $I",
            "$T >> $L",
            "$T >>> $I",
            "$T / ($T | 1)",
            "$T % ($T | 1)",
            "$T / 8",
            "$T % -3",
            "Math.floorDiv($T, 7)",
            "Math.floorMod($T, $T | 1)",
            "(byte) $I",
            "(short) $I",
            "(char) $I",
            "Math.round($F)",
            "Math.round($D)",
            "Integer.bitCount($I)",
            "Long.numberOfLeadingZeros($L)",
            "Integer.numberOfTrailingZeros($I)",
            "Long.reverse($L)",
            "Integer.reverseBytes($I)",
            "Long.rotateLeft($L, $I)",
            "Integer.highestOneBit($I)",
            "Long.signum($L)",
            "Integer.compareUnsigned($I, $I)",
            "Long.divideUnsigned($L, $L | 1)",
            "Float.compare($F, $F)",
            "Float.floatToIntBits($F)",
            "Double.doubleToLongBits($D)",
            "Math.multiplyHigh($L, $L)",
            "Math.getExponent($D)",
            "Integer.compress($I, $I)",
            "table[$I & 3]",
            "i++",
            "(l += $L)");

    private static final List<String> OF_REALS = List.of(
            "$T / $T",
            "$T % $T",
            "Math.sqrt($T)",
            "Math.floor($T)",
            "Math.ceil($T)",
            "Math.rint($T)",
            "Math.fma($T, $T, $T)",
            "Math.signum($T)",
            "Math.nextUp($T)",
            "Math.ulp($T)",
            "Math.scalb($T, $I % 300)",
            "StrictMath.copySign($T, $T)",
            "Float.intBitsToFloat($I)",
            "Double.longBitsToDouble($L)",
            "Float.float16ToFloat((short) $I)",
            "Float.float16ToFloat(Float.floatToFloat16($F))",
            "(d -= $D)");

    private static final List<String> CONDITIONS = List.of(
            "$I < $I",
            "$L >= $L",
            "$I == $I",
            "$F < $F",
            "$F >= $F",
            "$D > $D",
            "$D <= $D",
            "$F != $F",
            "$D == $D",
            "!($Z)",
            "$Z && $Z",
            "$Z || $Z",
            "($Z) ^ ($Z)",
            "Float.isFinite($F)");

    private final Random random;
    private int loops;

    private RandomJava(long seed) {
        random = new Random(seed);
    }

    static String write(String name, long seed) {
        RandomJava writer = new RandomJava(seed);
        StringBuilder methods = new StringBuilder();
        StringBuilder calls = new StringBuilder();
        for (int m = 0; m < METHODS; m++) {
            methods.append(
                    "static long m%d(int i, long l, float f, double d) {\nint[] table = {1, -2, i, 4};\n%s return mix(i + table[2], l, f, d);\n}\n"
                            .formatted(m, writer.statements(3, List.of())));
            calls.append("out[%d * k + %d] = m%2$d(is[k], ls[k], fs[k], ds[k]);\n".formatted(METHODS, m));
        }
        return """
                import org.offload4j.*;
                class %s {
                @OffloadKernel static void all(int[] is, long[] ls, float[] fs, double[] ds, long[] out) {
                Work.forEach(is.length, k -> { %s });
                }
                @OffloadGridKernel static void blocks(int[] is, long[] ls, float[] fs, double[] ds, long[] out) {
                int k = Work.globalId(0), me = Work.threadId(0), i = is[k];
                long l = ls[k]; float f = fs[k]; double d = ds[k];
                int[] table = {1, -2, i, 4}, tile = Work.shared(int[].class, 8);
                %s out[k] = mix(i, l, f, d);
                }
                static long mix(int i, long l, float f, double d) {
                return ((i * 31L + l) * 31 + Float.floatToIntBits(f)) * 31 + Double.doubleToLongBits(d);
                }
                %s}
                """.formatted(name, calls, writer.inStep(3), methods);
    }

    /** Statements that all the work-items of a block run together, so that they can hold barriers. */
    private String inStep(int depth) {
        String counter = "c" + loops++;
        return IntStream.rangeClosed(0, 1 + random.nextInt(2))
                .mapToObj(part -> switch (random.nextInt(depth == 0 ? 4 : 7)) {
                    case 0 -> "tile[me] = i; Work.barrier(); i += tile[(me + 3) & 7]; Work.barrier();";
                    case 1 ->
                        "i ^= Work.block" + pick(List.of("Sum", "Scan", "Min", "Max")) + "(" + expression("int", 1)
                                + ");";
                    case 2 -> "l += " + expression("long", 2) + " + Work.blockScan(l);";
                    case 3 -> statement(1, List.of()).replace("return mix(i, l, f, d);", "i--;");
                    case 4 -> "if (Work.blockSum(i) > 0) {\n%s} else {\n%s}".formatted(inStep(depth - 1), inStep(0));
                    case 5 ->
                        "for (int %s_%d = Work.blockId(0); %1$s_%2$d < 2; %1$s_%2$d++) {\n%s}"
                                .formatted(counter, part, inStep(depth - 1));
                    default -> "if (Work.blockId(0) == %d) {\nout[k] = i; return;}".formatted(random.nextInt(6));
                })
                .collect(joining("\n"));
    }

    private String statements(int depth, List<String> labels) {
        return IntStream.rangeClosed(0, random.nextInt(3))
                .mapToObj(_ -> statement(depth, labels) + "\n")
                .collect(joining());
    }

    private String statement(int depth, List<String> labels) {
        String type = pick(TYPES);
        String counter = "c" + loops++;
        List<String> inner =
                Stream.concat(labels.stream(), Stream.of("at" + counter)).toList();
        return switch (random.nextInt(depth == 0 ? 5 : 11)) {
            case 0, 1 -> type.charAt(0) + " = " + expression(type, 3) + ";";
            case 2 -> type.charAt(0) + " " + pick(List.of("+", "-", "*")) + "= " + expression(pick(TYPES), 2) + ";";
            case 3 -> "table[" + expression("int", 1) + " & 3] ^= " + expression("int", 2) + ";";
            case 4 ->
                "if (" + condition(2) + ") "
                        + (labels.isEmpty() || random.nextInt(4) == 0
                                ? "return mix(i, l, f, d);"
                                : pick(List.of("break ", "continue ")) + pick(labels) + ";");
            case 5 -> "if (%s) {\n%s}".formatted(condition(2), statements(depth - 1, labels));
            case 6 ->
                "if (%s) {\n%s} else {\n%s}"
                        .formatted(condition(2), statements(depth - 1, labels), statements(depth - 1, labels));
            case 7 ->
                "at%s: for (int %1$s = 0; %1$s < (l & 3); %1$s++) {\n%s}"
                        .formatted(counter, statements(depth - 1, inner));
            case 8 ->
                "at%s: for (int %1$s = 3; %1$s >= 1; %1$s--) {\ni += table[%1$s - 1];\n%s}"
                        .formatted(counter, statements(depth - 1, inner));
            case 9 ->
                "int %s = 0; at%1$s: do {\n%s} while (++%1$s < 3 && (%s));"
                        .formatted(counter, statements(depth - 1, inner), condition(1));
            default ->
                "switch (%s & 3) {\ncase 0: {%s}\ncase 1: {%s} break;\ndefault: {%s}\n}"
                        .formatted(
                                expression("int", 1),
                                statements(depth - 1, labels),
                                statements(depth - 1, labels),
                                statements(0, labels));
        };
    }

    private String expression(String type, int depth) {
        if (depth <= 0) {
            return random.nextInt(4) == 0 ? "(" + pick(CONSTANTS.get(type)) + ")" : type.substring(0, 1);
        }
        String form = pick(random.nextBoolean() ? OF_ALL : TYPES.indexOf(type) < 2 ? OF_INTEGERS : OF_REALS);
        return "((" + type + ") (" + fill(form, type, depth - 1) + "))";
    }

    private String condition(int depth) {
        return depth <= 0 ? "i > l" : fill(pick(CONDITIONS), "int", depth - 1);
    }

    private String fill(String form, String own, int depth) {
        return Pattern.compile("\\$(.)").matcher(form).replaceAll(hole -> switch (hole.group(1)) {
            case "Z" -> condition(depth);
            case "T" -> expression(own, depth);
            default -> expression(TYPES.get("ILFD".indexOf(hole.group(1))), depth);
        });
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
