package org.offload4j.itests.javakernels;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.OffloadException;

/** Each refusal names the construct, the line and what to write instead. */
class RefusalsIT {
    @SuppressWarnings("InlineFormatString") // It is too long to stand in the test.
    private static final String SOURCE = """
            import org.offload4j.*;
            class Bad {
                @%s static void k(int n, int[] a) {
                    helper(n, a);
                }
                static void helper(int n, int[] a) {
                    %s
                }
                static int counter;
                static final int[] TABLE = {1};
                enum Colour { RED }
                record Holder(int[] values) {}
                record Point(int x) {}
                interface Shape { int area(); }
            }
            """;

    private static Offload offload;

    @BeforeAll
    static void open() {
        offload = Offload.open();
    }

    @AfterAll
    static void close() {
        offload.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            new java.util.ArrayList<Integer>();                               | an object (ArrayList); use primitives
            Integer boxed = n;                                                | an object (Integer)
            System.out.println(n);                                            | an object (PrintStream)
            new Holder(a);                                                    | whose component values is an object (int[])
            n = Colour.RED.ordinal();                                         | an object (Colour)
            int[][] b = new int[2][2];                                        | an array of arrays
            int[] b = null;                                                   | null
            new Point(n).hashCode();                                          | a record's own hashCode
            n = ("a" + n).length();                                           | a string
            helper(n - 1, a);                                                 | recursion (Bad.helper); write it as a loop
            Shape s = () -> 1; s.area();                                      | a virtual call (Shape.area); call a static method
            a.clone();                                                        | clone; make an array
            n = counter;                                                      | the mutable static field Bad.counter; make it final
            counter = n;                                                      | the mutable static field Bad.counter
            Work.forEach(n, i -> TABLE[0] = i);                               | the static array TABLE as mutable memory
            synchronized (a) { n++; }                                         | synchronized; use Work.atomicAdd
            try { n /= n; } catch (ArithmeticException e) { n = 0; }          | try
            try { n++; } finally { n--; }                                     | try
            Math.random();                                                    | an object (Random)
            java.util.Objects.checkIndex(n, 1);                               | null, as the JDK's Objects.checkIndex does; write your own
            java.util.Arrays.fill(a, 1);                                      | would do it; move it into the lambda
            throw new Error("%d".formatted(n));                               | as String.format takes; join
            System.nanoTime();                                                | the native method System.nanoTime
            a[0] = 1;                                                         | an array store outside Work.forEach
            Work.atomicAdd(a, 0, 1);                                          | an array store outside Work.forEach
            int first = a[0]; Work.forEach(n, i -> a[i] -= first);            | if a later loop writes its array
            int[] sum = {0}; Work.forEach(n, i -> sum[0] += i);               | a local array from outside it
            Work.forEach(n, i -> Work.forEach(n, j -> a[j] = i));             | inside another
            for (int s = 0; s < 3; s++) Work.forEach(n, i -> a[i]++);         | in a loop
            Work.sum(n, i -> i, new int[1]);                                  | a local array for the result
            int[] b = new int[n];                                             | whose length is not a constant
            int[] b = new int[5000];                                          | more than 16 KiB of local arrays
            int[] b = n > 0 ? a : TABLE;                                      | one variable for both
            int[] b = {0}; while (n-- > 0) b = new int[] {b[0]};              | a new array in each round
            throw new IllegalStateException("a", new Error());                | anything but a message
            Work.barrier();                                                   | Work.barrier unless it is an @OffloadGridKernel
            /* grid */ Work.forEach(n, i -> a[i] = 1);                        | Work.forEach if it is an @OffloadGridKernel
            /* grid */ Work.globalId(n);                                      | a dimension that is not the constant
            /* grid */ while (n-- > 0) Work.shared(int[].class, 1);           | Work.shared in a loop
            /* grid */ Work.shared(double[].class, 8000);                     | more than 48 KiB of shared arrays
            """)
    void namesTheConstructAndTheCalls(String statement, String cause) {
        assertThatThrownBy(() -> translate(SOURCE.formatted(
                        statement.contains("grid") ? "OffloadGridKernel" : "OffloadKernel", statement)))
                .isInstanceOfSatisfying(
                        OffloadException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.COMPILE_FAILED))
                .hasMessageContaining(": a kernel cannot use ")
                .hasMessageContaining(cause)
                .hasMessageEndingWith("    at Bad.helper(Bad.java:7)\n    at Bad.k(Bad.java:4)");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @OffloadKernel void k() {}                                                | must be static
            @OffloadKernel static int k() { return 1; }                               | a return value
            @OffloadKernel static synchronized void k() {}                            | synchronized
            @OffloadKernel static void k(String name) {}                              | a string
            @OffloadKernel static void k(float[][] rows) {}                           | an array of arrays
            @OffloadKernel @OffloadGridKernel static void k() {}                      | choose one
            @OffloadKernel static void k() {} @OffloadKernel static void k(int a) {}  | which another kernel has
            static void k() {}                                                        | has no method that is marked
            static void k() { int }                                                   | Bad.java:1: error
            """)
    void refusesAMethodThatIsNoKernel(String members, String cause) {
        assertThatThrownBy(() -> translate("import org.offload4j.*; class Bad { " + members + " }"))
                .isInstanceOf(OffloadException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesHelpersThatWouldBeCopiedWithoutEnd() {
        String helpers = IntStream.range(0, 40)
                .mapToObj(i -> "static void h%d(int[] a) { h%d(a); h%2$d(a); }".formatted(i, i + 1))
                .collect(joining());
        assertThatThrownBy(() -> translate(
                        "class Bad { @org.offload4j.OffloadKernel " + helpers + " static void h40(int[] a) {} }"))
                .hasMessageContaining("more than 200000 instructions");
    }

    private static void translate(String source) {
        offload.images().translate(KernelSource.text("Bad.java", source));
    }
}
