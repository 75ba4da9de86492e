package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.openmp.Clang;
import org.offload4j.itests.support.Command;

/** The archive with its own Java runtime, run with no PATH, no HOME and a JAVA_HOME that leads nowhere. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class StandaloneIT {
    @TempDir
    static Path folder;

    private static Archive archive;

    /** The quickest compression gives the largest file, so the usual one is within the limit too. */
    @BeforeAll
    static void buildAndUnpack() throws IOException {
        Command.assumeInstalled("xz");
        ProcessBuilder standalone = Command.offloadProcess(folder, "standalone", folder.toString());
        standalone.environment().put("XZ_OPT", "-1");
        Path file = folder.resolve("offload4j-" + Archive.VERSION + "-linux-x64.tar.xz");
        Command built = Command.run(standalone);

        assertThat(built.out()).as(built.err()).isEqualTo(file + "\n");
        assertThat(Files.size(file)).isLessThanOrEqualTo(48 << 20);
        archive = Archive.unpack(file, folder);
    }

    private static Command run(Path home, String... arguments) {
        ProcessBuilder builder = archive.offload(home, arguments);
        builder.environment().keySet().removeAll(List.of("PATH", "HOME"));
        builder.environment()
                .putAll(Map.of(
                        "JAVA_HOME", "/nowhere",
                        "OFFLOAD_REPORT_MILLIS", "1",
                        "TMPDIR", folder.toString(),
                        "OFFLOAD_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"));
        return Command.run(builder);
    }

    @Test
    void reportsOnTheHostWithItsOwnRuntime(@TempDir Path home) throws IOException {
        Command report = run(home, "report", "--only", "selftest,demo,reload,assertion");

        assertThat(report.status()).as("%s", report).isZero();
        assertThat(home.toFile().list()).containsExactly("offload4j-report.md");
        String text = Files.readString(home.resolve("offload4j-report.md"));
        assertThat(text)
                .contains(" in " + archive.file("runtime").toRealPath())
                .contains("| demo | passed |", "| reload | passed |", "| assertion | passed |")
                .containsPattern("\\| Kernels \\|  \\| by (GCC|clang) [\\d.]+, compiled on this machine")
                .doesNotContain("stand-in");
        String checks = text.substring(text.indexOf("## Conformance suite"), text.indexOf("## Lifecycle"));
        long passed = checks.lines().filter(line -> line.contains("| passed |")).count();
        assertThat(text).contains("    " + passed + " passed, 0 failed");
    }

    @Test
    void runsAJavaFile() {
        assertThat(run(archive.top(), "java", "examples/Saxpy.java"))
                .isEqualTo(new Command(0, Archive.SAXPY_RESULT, ""));
    }

    @Test
    void runsAnOpenMpProgram() throws IOException {
        assertThat(run(folder, "exec", Clang.program("own/process.c").toString(), "nothing"))
                .isEqualTo(new Command(0, "on host 0, devices 1\n", ""));
    }

    @Test
    void carriesTheRuntimesLicence() {
        assertThat(archive.file("runtime/legal/java.base/LICENSE")).content().contains("CLASSPATH");
    }
}
