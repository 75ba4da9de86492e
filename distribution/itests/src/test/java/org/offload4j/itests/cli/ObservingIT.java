package org.offload4j.itests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonParser;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.offload4j.itests.support.Command;

/** Settings, traces and reports from the command line. */
class ObservingIT extends InFolder {
    private static final String RUN = "run saxpy.c saxpy 3 2 1,2,3 10,20,30";

    @Test
    void theTraceVariableLogsEachCallOnStandardError() {
        ProcessBuilder process = Command.offloadProcess(folder, "-c", RUN + "; run saxpy.c none");
        process.environment().put("OFFLOAD_TRACE", "1");

        Command result = Command.run(process);

        assertThat(result.out()).isEqualTo(SAXPY_RESULT);
        assertThat(result.err())
                .containsPattern("host:0: allocate\\(float\\[], 3, DEVICE\\) = float\\[3] on host:0 in \\d+\\.\\d us")
                .contains(
                        "saxpy: bind(3x1x1, 3, 2.0, float[3] on host:0, float[3] on host:0)",
                        "kernel(none) threw OffloadException: no kernel none",
                        "host: plugin initialised");
    }

    @Test
    void theEnvironmentComesBetweenPropertiesAndTheFile() throws Exception {
        Files.writeString(folder.resolve("a.conf"), "heap.size = 1M\nheap.allocator = reusing\nquota = bad");
        ProcessBuilder process = Command.offloadProcess(folder, "memory", "--json", "host");
        process.environment()
                .putAll(Map.of(
                        "OFFLOAD_CONFIG",
                        "a.conf",
                        "LIBOMPTARGET_HEAP_SIZE",
                        "64M",
                        "OFFLOAD_QUOTA",
                        "worse",
                        "OFFLOAD_JAVA_OPTIONS",
                        "-Doffload4j.quota=1G"));

        JsonObject heap =
                JsonParser.array().from(Command.run(process).out()).getObject(0).getObject("heap");

        assertThat(heap).containsEntry("bytes", 64 << 20).containsEntry("allocator", "reusing");
    }

    @Test
    void reportsAndTracesAreJson() throws Exception {
        Command result = offload(
                "-c",
                "trace start; " + RUN
                        + "; trace stop t.json; backends --json > b.json; devices --json > d.json; memory");

        assertThat(result.err()).isEmpty();
        assertThat(result.out())
                .containsPattern("wrote \\d+ events to t.json")
                .containsPattern("host:0 .* \\[\\+\\.{19}] 0%");
        assertThat(JsonParser.object()
                        .from(Files.readString(folder.resolve("t.json")))
                        .getArray("traceEvents"))
                .anySatisfy(event -> assertThat((JsonObject) event)
                        .containsEntry("name", "saxpy")
                        .containsEntry("cat", "queues"));
        assertThat(JsonParser.array().from(Files.readString(folder.resolve("b.json"))))
                .anySatisfy(backend -> assertThat((JsonObject) backend)
                        .containsEntry("state", "active")
                        .containsEntry("devices", List.of("host:0")));
        assertThat(JsonParser.array()
                        .from(Files.readString(folder.resolve("d.json")))
                        .getObject(0))
                .containsEntry("id", "host:0")
                .containsEntry("type", "cpu");
    }

    @Test
    void misuseIsExplained() throws IOException {
        assertEachFails(
                "trace stop t.json", "no trace has been started",
                "trace", "usage: trace start",
                "trace pause", "unknown action pause",
                "trace stop", "an argument is missing",
                "trace start > started; trace start", "already been started",
                "trace stop missing/t.json", "cannot write the trace",
                "trace start", "already been started",
                "devices --yaml", "unknown option --yaml");
    }
}
