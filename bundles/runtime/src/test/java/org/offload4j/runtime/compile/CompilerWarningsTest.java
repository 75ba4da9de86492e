package org.offload4j.runtime.compile;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CompilerWarningsTest {
    @Test
    void keepsEachWarningWithItsQuotationAndNothingElse() {
        String gcc = """
            k.c:3:6: warning: division by zero [-Wdiv-by-zero]
                3 |   *x /= 0; // warning: quoted
                  |      ^~\
            """;
        String oldClang = """
            k.c:4:5: warning: expression result unused [-Wunused-value]
            x + 1;
            ~ ^ ~\
            """;
        String pocl = "warning: k.cl:2:9: unused";
        String log = String.join(
                "\n",
                "k.c: In function 'offload__body_k':",
                gcc,
                "offload.h:9:1: note: in definition of macro 'M'",
                "    9 | #define M(x) x",
                gcc,
                oldClang,
                pocl,
                "3 warnings generated.");
        assertThat(CompilerWarnings.in(log)).containsExactly(gcc, oldClang, pocl);
    }

    @Test
    void aFloodIsCutShort() {
        String log = IntStream.range(0, 300)
                .mapToObj(line -> "k.c:" + line + ": warning: x" + "\n quoted".repeat(line == 0 ? 20_000 : 1))
                .collect(joining("\n"));
        assertThat(CompilerWarnings.in(log)).hasSize(CompilerWarnings.MOST).allMatch(text -> text.length() < 5000);
    }
}
