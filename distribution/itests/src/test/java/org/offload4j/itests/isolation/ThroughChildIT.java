package org.offload4j.itests.isolation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.itests.support.Children;
import org.offload4j.itests.support.Command;

/** Isolated backends from the command line, where the process's own output and end can be seen. */
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class ThroughChildIT {
    @TempDir
    Path folder;

    private ProcessBuilder isolated(String backend, String... words) {
        ProcessBuilder process = Command.offloadProcess(folder, words);
        if (backend.equals("opencl")) {
            Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
            process.environment().put("OFFLOAD_OPENCL_LIBRARY", "libOpenCL.so.1");
        } else if (!backend.equals("host")) {
            Command.assumeInstalled("ld.lld-22");
            process.command().add(1, "--stand-ins");
        }
        process.environment().put("OFFLOAD_" + backend.toUpperCase(Locale.ROOT) + "_ISOLATED", "1");
        return process;
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl", "cuda", "amdgpu", "ve"})
    void theConformanceSuitePasses(String backend) {
        String device = backend + ":0";
        Command run = Command.run(isolated(backend, "-c", "backends; selftest " + device));
        assertThat(run.out())
                .containsPattern(device + ".* isolated in process")
                .containsPattern("\n[5-9]\\d passed, 0 failed");
        assertThat(run.err()).doesNotContain("violation");
    }

    /** In the process, both drivers stay unusable after such a fault until the JVM ends. */
    @ParameterizedTest
    @ValueSource(strings = {"cuda", "amdgpu"})
    void aGpuWorksAgainAfterAFault(String backend) throws IOException {
        Files.writeString(folder.resolve("Main.java"), """
                import org.offload4j.*;

                void main(String[] device) {
                    var source = KernelSource.text("k.c", "#include <offload.h>\\nOFFLOAD_KERNEL(k, int bad, __global int *x) { if (bad) __builtin_trap(); *x = 7; }");
                    try (var offload = Offload.open()) {
                        for (int bad : List.of(1, 0)) {
                            var queue = offload.device(device[0]).newQueue();
                            var x = queue.upload(new int[1]);
                            try {
                                queue.launch(queue.device().compile(source).kernel("k"), Grid.of(1), bad, x);
                                IO.println(queue.download(x)[0]);
                            } catch (DeviceLostException e) {
                                IO.println(e.getMessage());
                            }
                        }
                    }
                }
                """);
        assertThat(Command.run(isolated(backend, "java", "Main.java", backend)).out())
                .matches(backend + ":0 is lost: .* while kernel k was running\n7\n");
    }

    @Test
    void theShellManagesItAndGetsItsOutput() throws IOException {
        Files.writeString(
                folder.resolve("k.c"), "#include <offload.h>\nOFFLOAD_KERNEL(k, int n) { printf(\"said %d\\n\", n); }");
        String run = "run k.c k --grid 1 --device host ";
        Command shell = Command.run(isolated(
                "host",
                "-c",
                run + "1; kill host; " + run + "2; reload host; offload:uninstall host; offload:install host; " + run
                        + "3"));
        assertThat(shell.status()).as("%s", shell).isZero();
        assertThat(shell.out())
                .containsSubsequence("said 1", "host is active", "said 2", "reloaded host", "uninstalled", "said 3");
    }

    @Test
    void theChildHasNoSocketAndDiesWithItsParentEvenWhenSuspended() throws Exception {
        Files.writeString(
                folder.resolve("k.c"),
                "#include <offload.h>\nOFFLOAD_KERNEL(k, int n) { printf(\"running\\n\"); for (;;) {} }");
        Process parent = isolated("host", "run", "k.c", "k", "1", "--grid", "1", "--device", "host")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            assertThat(parent.inputReader(UTF_8).readLine()).isEqualTo("running");
            ProcessHandle child = parent.descendants()
                    .filter(each -> each.info().commandLine().orElse("").contains("ChildMain"))
                    .findFirst()
                    .orElseThrow();
            Path descriptors = Path.of("/proc/" + child.pid() + "/fd");
            assertThat(Command.run("ls", "-l", descriptors.toString()).out().lines())
                    .isNotEmpty()
                    .noneMatch(line -> line.matches(".* (\\d\\d+|[3-9]) -> (socket:|/tmp/|/dev/shm/).*"));
            Children.suspend(child);

            parent.destroyForcibly().waitFor();

            // A process that no one has reaped yet has no descriptors.
            await().atMost(Duration.ofMinutes(1)).until(() -> !Files.exists(descriptors.resolve("0")));
        } finally {
            parent.destroyForcibly();
        }
    }

    @Test
    void aBadSettingOrAMissingDriverIsNamed() {
        ProcessBuilder process = isolated("host", "backends");
        process.environment()
                .putAll(Map.of(
                        "OFFLOAD_HOST_DEVICES",
                        "many",
                        "OFFLOAD_CUDA_ISOLATED",
                        "1",
                        "OFFLOAD_VE_ISOLATED",
                        "perhaps"));
        process.environment().put("OFFLOAD_CUDA_LIBRARY", "absent");
        assertThat(Command.run(process).out())
                .containsPattern("host .* failed .*bad OFFLOAD_HOST_DEVICES 'many'")
                .containsPattern("cuda .* unavailable .*absent, which OFFLOAD_CUDA_LIBRARY names, was not found")
                .containsPattern("ve .* failed .*bad OFFLOAD_VE_ISOLATED 'perhaps'");
    }
}
