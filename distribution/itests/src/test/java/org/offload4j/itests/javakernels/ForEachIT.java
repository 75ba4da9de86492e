package org.offload4j.itests.javakernels;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.DeviceQueue;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Trace;
import org.offload4j.Work;

class ForEachIT extends OnEveryDevice {
    private static final int[] SHARED = {1, 2, 3};

    record Range(int low, int high) {}

    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl", "cuda"})
    void copiesInAndBackAndTakesNewValues(String device) {
        try (DeviceQueue queue = offload.device(device).newQueue()) {
            float[] a = {1, 2, 3};
            float[] b = {9, 9, 9};
            scale(queue, 3, 2, a, b);
            assertThat(b).containsExactly(2, 4, 6);
            scale(queue, 2, 5, a, b);
            assertThat(b).as("an element that is not written keeps its value").containsExactly(5, 10, 6);
            scale(queue, 3, 3, a, a);
            assertThat(a).containsExactly(3, 6, 9);
            scale(queue, 0, 1, new float[0], b);
            assertThatThrownBy(() -> scale(queue, 4, 1, a, b)).hasCauseInstanceOf(ArrayIndexOutOfBoundsException.class);
            assertThat(b).as("a fault changes nothing").containsExactly(5, 10, 6);
        }
    }

    private static void scale(DeviceQueue queue, int n, float factor, float[] from, float[] to) {
        queue.forEach(n, i -> to[i] = factor * from[i]);
    }

    @Test
    void anArrayThatIsCapturedTwiceIsOne() {
        try (DeviceQueue queue = offload.device("host").newQueue()) {
            int[] a = {1, 2};
            int[] same = a;
            queue.forEach(2, i -> {
                a[i] += 10;
                same[i] *= 2;
            });
            assertThat(a).containsExactly(22, 24);
        }
    }

    @Test
    void takesRecordsStaticArraysAndConditionalStores() {
        try (DeviceQueue queue = offload.device("host").newQueue()) {
            Range range = new Range(2, 3);
            boolean[] inside = {true, false, false};
            for (int last = 3; last <= 4; last++) {
                SHARED[2] = last;
                int[] marks = {7, 7, 7};
                queue.forEach(3, i -> {
                    inside[i] = SHARED[i] >= range.low() && SHARED[i] <= range.high();
                    if (!inside[i]) {
                        return;
                    }
                    marks[i] = 1;
                });
                assertThat(inside).containsExactly(false, true, last == 3);
                assertThat(marks).containsExactly(7, 1, last == 3 ? 1 : 7);
            }
        }
    }

    @Test
    void compilesOnceCopiesOnlyWhatItMustAndSurvivesAReload(@TempDir Path folder) throws IOException {
        try (Offload scope = offload.newScope();
                DeviceQueue queue = scope.device("host").newQueue()) {
            float[] b = new float[2];
            scale(queue, 2, 1, new float[2], b);
            offload.backends().reload("host");
            try (Trace trace = scope.startTrace()) {
                scale(queue, 2, 2, new float[] {1, 2}, b);
                trace.save(folder.resolve("trace"));
            }
            assertThat(b).containsExactly(2, 4);
            assertThat(Files.readString(folder.resolve("trace")))
                    .doesNotContain("compile")
                    .contains("upload", "download");
        }
    }

    @Test
    void refusesWhatIsNoLambdaOrIsNull() {
        try (DeviceQueue queue = offload.device("host").newQueue()) {
            assertThatThrownBy(() -> scale(queue, 1, 1, null, new float[1]))
                    .isInstanceOf(OffloadException.class)
                    .hasMessageContaining("is null");
            assertThatThrownBy(() -> queue.forEach(1, new Idle())).hasMessageContaining("give forEach a lambda");
            assertThatThrownBy(() -> queue.forEach(1, i -> own[i] = 1))
                    .hasMessageContaining("copy the field to a local variable");
        }
    }

    private final int[] own = new int[1];

    private record Idle() implements Work.Body {
        @Override
        public void run(int i) {}
    }
}
