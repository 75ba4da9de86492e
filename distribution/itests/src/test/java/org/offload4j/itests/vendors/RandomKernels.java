package org.offload4j.itests.vendors;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Writes small kernels whose results C fixes to the last bit, from the parts of C that dialects are apt to change.
 *
 * <p>So no signed number overflows, no real number is converted to an integer that cannot hold it, only exact functions
 * are called, and no product of reals is added to, which a compiler might fuse.
 */
final class RandomKernels {
    /** Each work-item of a kernel writes so many integers, and as many reals. */
    static final int RESULTS = 6;

    private static final List<String> UNSIGNED =
            List.of("unsigned", "unsigned long", "unsigned long long", "long long unsigned", "uint64_t", "size_t");
    private static final List<String> SMALL =
            List.of("bool", "char", "signed char", "unsigned char", "short", "uint16_t");
    private static final List<String> SIGNED = List.of("int", "long", "long long", "int64_t", "ptrdiff_t");
    private static final List<String> REALS = List.of("float", "double");
    private static final List<String> NAMES = List.of("""
            half local global kernel private constant read_only uchar float4 step length dot mix sign select \
            any barrier new class this template a b""".split(" ", -1));
    private static final List<String> INTEGER_LITERALS = List.of(
            "0",
            "3",
            "-7",
            "255",
            "0x7fffffff",
            "0x80000000",
            "2147483648",
            "5u",
            "-1L",
            "9LL",
            "1ull << 40",
            "0x9E3779B97F4A7C15ULL",
            "017",
            "'x'",
            "true",
            "INT64_MAX",
            "UINT32_MAX",
            "sizeof(long long)");
    private static final List<String> REAL_LITERALS =
            List.of("0.1", "0.1f", "-2.5", "3.f", "1e3", "0x1.8p-2f", "M_PI", "FLT_EPSILON");

    private final Random random;
    private final List<String> integers = new ArrayList<>();
    private final List<String> reals = new ArrayList<>();

    RandomKernels(long seed) {
        random = new Random(seed);
    }

    /** Kernels k0, k1 and so on. Each takes a count, a long and a double for each work-item, and room for the results. */
    String source(int kernels) {
        return """
            #include <offload.h>
            #define LAST(first, ...) (__VA_ARGS__)
            #define WIDE long long
            static const unsigned WIDE table[4] = {1, 0xfedcba9876543210, 77, 1ULL << 33};
            static WIDE rotate(unsigned WIDE value, int by) { return value << by | value >> (64 - by); }
            static float clamp(double value) { return fmin(fmax(value, 0), 100); }
            """ + IntStream.range(0, kernels).mapToObj(this::kernel).collect(joining());
    }

    private String kernel(int number) {
        List<String> names = new ArrayList<>(NAMES);
        Collections.shuffle(names, random);
        integers.clear();
        reals.clear();
        integers.add("in[i]");
        reals.add("real_in[i]");
        StringBuilder body = new StringBuilder();
        for (int result = 0; result < RESULTS; result++) {
            String integer = names.removeLast();
            String real = names.removeLast();
            body.append("    %s %s = %s;\n".formatted(integerType(), integer, integer(3)));
            integers.add(integer);
            body.append("    %s %s = %s;\n".formatted(pick(REALS), real, real(3)));
            reals.add(real);
            body.append("    " + statement(integer, real) + "\n");
            // Adding zero hides the sign of a zero, which fmin and fmax may choose.
            body.append("    out[%1$d * i + %2$d] = %3$s, real_out[%1$d * i + %2$d] = %4$s + 0.0;\n"
                    .formatted(RESULTS, result, integer, real));
        }
        return """
            OFFLOAD_KERNEL(k%d, int n, __global const long long *in, __global const double *real_in,
                           __global WIDE *out, __global double *real_out) {
              OFFLOAD_FOR(i, n) {
            %s  }
            }
            """.formatted(number, body);
    }

    private String statement(String integer, String real) {
        return switch (random.nextInt(4)) {
            case 0 -> "if (%s) %s ^= %s; else %s -= %s;".formatted(any(1), integer, integer(1), real, any(1));
            case 1 ->
                "for (register int j = 0; j < (%s & 3); j++) %s += (uint64_t)j + %s;"
                        .formatted(integers.getFirst(), integer, "(uint64_t)" + integer(1));
            case 2 ->
                "switch (%s & 3) { case 1: %s = -%2$s; break; case 2: %s /= 3; }".formatted(integer(1), real, integer);
            default -> "";
        };
    }

    private String integer(int depth) {
        if (depth == 0 || random.nextInt(8) == 0) {
            return random.nextInt(3) == 0 ? "(" + pick(INTEGER_LITERALS) + ")" : pick(integers);
        }
        String a = integer(depth - 1);
        String b = integer(depth - 1);
        String text = switch (random.nextInt(14)) {
            case 0, 1 -> "(%1$s)%2$s %3$s (%1$s)%4$s".formatted(pick(UNSIGNED), a, pick("+", "-", "*"), b);
            case 2 -> "(%s)%s %s (%s)%s".formatted(pick(SMALL), a, pick("+", "-"), pick(SMALL), b);
            case 3 -> a + pick(" & ", " | ", " ^ ", " ^ ~") + b;
            case 4 -> any(depth - 1) + pick(" < ", " >= ", " == ", " && ", " || !") + any(depth - 1);
            case 5 -> "%s %s ((int)(%s & 63) + 1)".formatted(a, pick("/", "%"), b);
            case 6 -> "%s >> (%s & 15)".formatted(a, b);
            case 7 -> "(%s)%s << (%s & 31)".formatted(pick(UNSIGNED), a, b);
            case 8 -> "%s ? %s : %s".formatted(any(depth - 1), a, b);
            case 9 -> "(%s)%s".formatted(integerType(), random.nextBoolean() ? a : "clamp(" + real(depth - 1) + ")");
            case 10 -> "%s(%s, %s)".formatted(pick("min", "max", "LAST"), a, b);
            case 11 -> "__builtin_%s(%s | 1)".formatted(pick("popcount", "popcountll", "clzll", "ctzl"), a);
            case 12 -> "sizeof(%s + %s)".formatted(any(depth - 1), b);
            default -> "rotate(table[%s & 3] ^ %s, 13)".formatted(a, b);
        };
        return "(" + text + ")";
    }

    private String real(int depth) {
        if (depth == 0 || random.nextInt(8) == 0) {
            return random.nextInt(3) == 0 ? "(" + pick(REAL_LITERALS) + ")" : pick(reals);
        }
        String a = real(depth - 1);
        String b = any(depth - 1);
        String suffix = pick("", "f");
        String text = switch (random.nextInt(8)) {
            case 0, 1 -> a + pick(" + ", " - ") + b;
            case 2 -> "rint%s(%s * %s)".formatted(suffix, a, b);
            case 3 -> "%s / (fabs%s(%s) + 3)".formatted(a, suffix, b);
            case 4 -> "(%s)%s".formatted(pick(REALS), b);
            case 5 -> "%s%s(%s)".formatted(pick("floor", "ceil", "trunc", "round", "fabs"), suffix, b);
            case 6 -> "sqrt%s(fabs%s(%s))".formatted(suffix, pick("", "f"), b);
            default -> "%s(%s, %s)".formatted(pick("fmin", "fmaxf", "min", "max"), a, b);
        };
        return "(" + text + ")";
    }

    private String any(int depth) {
        return random.nextBoolean() ? integer(depth) : real(depth);
    }

    private String integerType() {
        return pick(List.of(UNSIGNED, SMALL, SIGNED).get(random.nextInt(3)));
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
