package org.offload4j.itests.openmp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Command;

/** Seeded strided updates, each checked element by element. Small sizes make clang's records look most alike. */
class StridesIT {
    private static final int SECTIONS = 150;
    private static final List<String> TYPES = List.of("char", "short", "int", "double");

    @TempDir
    Path folder;

    private final Random random = new Random(5);

    @Test
    void aSectionMovesItsOwnElementsAndNoOthers() throws IOException {
        StringBuilder source = new StringBuilder("#include <stdio.h>\nint main(void) {\n");
        for (int i = 0; i < SECTIONS; i++) {
            source.append(randomUpdate());
        }
        Command result = run(source + "}\n", "-O0");
        assertThat(result.err()).isEmpty();
        assertThat(result.out().lines()).hasSize(SECTIONS).allMatch(line -> line.endsWith(": 0 wrong"));
    }

    @Test
    void withoutSourceTextAGuessIsAnnouncedAndASectionWithTwoReadingsIsRefused() throws IOException {
        Command result = run("""
                int main(void) {
                    static char a[2][8];
                #pragma omp target enter data map(to : a)
                #pragma omp target update to(a[1 : 1][1 : 2 : 2])
                #pragma omp target update to(a[0 : 1 : 3][0 : 1 : 3])
                }
                """, "-g0");
        assertThat(result.status()).isNotZero();
        assertThat(result.err())
                .containsSubsequence("build with -g to make sure", "clang 22 does not say where", "build with -g");
    }

    @Test
    void withoutSourceTextOneSectionsRecordsAreNotTakenForAnothers() throws IOException {
        Command result = run("""
            static double a[8], b[8];
            int main(void) {
            #pragma omp target enter data map(to : a, b)
                for (volatile int count = 0; count < 4; count++) {
                    int n = count;
                    a[2] = b[2] = a[3] = b[3] = n;
            #pragma omp target update to(a[0 : n : 2], b[0 : n : 2])
                    if (n == 1) continue;
            #pragma omp target update from(a[0 : n : 2])
            #pragma omp target update from(b[0 : n : 2])
                }
            #pragma omp target exit data map(from : a, b)
                return a[2] + b[2] + 10 * (a[3] + b[3]);
            }
            """, "-g0 -O2");
        assertThat(result).isEqualTo(new Command(6, "", ""));
    }

    @Test
    void sourceTextThatHidesAStepIsRefused() throws IOException {
        Command result = run("""
            int main(void) {
                static int m[8][8];
            #pragma omp target update to((m[1 : 2 : 2])[0 : 2])
            }
            """, "-O1");
        assertThat(result.status()).isNotZero();
        assertThat(result.err()).contains("write its subscripts one after another");
    }

    private Command run(String source, String flags) throws IOException {
        Path program = Clang.program(Files.writeString(folder.resolve("strides.c"), source), flags);
        return Command.offload(folder, "exec", program.toString());
    }

    private String randomUpdate() {
        StringBuilder sizes = new StringBuilder();
        StringBuilder counts = new StringBuilder();
        StringBuilder section = new StringBuilder();
        StringBuilder loops = new StringBuilder();
        StringBuilder element = new StringBuilder();
        StringBuilder chosen = new StringBuilder("1");
        for (int d = 0, dimensions = 1 + random.nextInt(3); d < dimensions; d++) {
            int size = 2 + 2 * random.nextInt(4);
            // With no step above 1, clang may take a section for whole rows, and pass no records.
            int step = d == 0 ? 2 + random.nextInt(2) : 1 + random.nextInt(3);
            int low = random.nextBoolean() ? 0 : random.nextInt(size);
            int count = 1 + random.nextInt((size - 1 - low) / step + 1);
            boolean constant = random.nextBoolean();
            sizes.append("[%d]".formatted(size));
            counts.append(constant ? "" : "volatile int n%d[] = {%d};".formatted(d, count));
            section.append("[%d:%s:%d]".formatted(low, constant ? count : "n" + d + "[0]", step));
            loops.append("for (int i%d = 0; i%1$d < %d; i%1$d++) ".formatted(d, size));
            element.append("[i%d]".formatted(d));
            chosen.append(" && i%d >= %d && (i%1$d - %2$d) %% %d == 0 && (i%1$d - %2$d) / %3$d < %d"
                    .formatted(d, low, step, count));
        }
        String type = TYPES.get(random.nextInt(TYPES.size()));
        String array = random.nextBoolean() ? "s.a" : "a";
        return """
                {
                    static struct { long before[3]; TYPE a SIZES; } s;
                    static TYPE a SIZES;
                    COUNTS
                #pragma omp target enter data map(to : s, a)
                    LOOPS ARRAY ELEMENT = 1;
                #pragma omp target update to(ARRAY SECTION)
                #pragma omp target exit data map(from : s, a)
                    int wrong = 0;
                    LOOPS wrong += ARRAY ELEMENT != (CHOSEN);
                    printf("TYPE SIZES ARRAY SECTION: %d wrong\\n", wrong);
                }
                """.replace("TYPE", type)
                .replace("SIZES", sizes)
                .replace("COUNTS", counts)
                .replace("LOOPS", loops)
                .replace("ARRAY", array)
                .replace("ELEMENT", element)
                .replace("SECTION", section)
                .replace("CHOSEN", chosen);
    }
}
