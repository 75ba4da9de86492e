package org.offload4j.itests.openmp;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Programs under {@code offload exec}. Each checks its own results, and those under {@code same} also run on LLVM. */
class ExecIT {
    private static final String PROCESS = "own/process.c";
    private static final int ABORTED = 128 + 6;

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mapping.c",
                "objects.cpp",
                "threads.c",
                "unified.c",
                "routines.c",
                "loading.c",
                "tasks.c",
                "extensions.c"
            })
    void printsWhatLlvmPrints(String source) {
        Map<String, String> variables = source.equals("routines.c")
                ? Map.of("OFFLOAD_HOST_DEVICES", "4", "OMP_DEFAULT_DEVICE", "2")
                : Map.of("OMP_TARGET_OFFLOAD", "mandatory");
        String[] libraries = {Clang.sums(2).toString(), Clang.sums(3).toString()};
        ProcessBuilder plain =
                new ProcessBuilder(Clang.program("same/" + source).toString(), libraries[0], libraries[1]);
        plain.environment().putAll(variables);
        Command llvm = Command.run(plain);

        Command ours = Command.run(exec("same/" + source, variables, libraries));

        assertThat(llvm.status()).as(llvm.err()).isZero();
        assertThat(ours.status()).as(ours.err()).isZero();
        assertThat(ours.out()).isNotEmpty().isEqualTo(llvm.out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"mapping.c", "unified.c", "extensions.c"})
    void printsWhatLlvm19Prints(String source) {
        String program = Clang.programOf19("same/" + source).toString();
        ProcessBuilder plain = new ProcessBuilder(program);
        plain.environment().put("LD_LIBRARY_PATH", Clang.LIB_19.toString());
        Command llvm = Command.run(plain);

        Command ours = Command.offload(folder, "exec", program);

        assertThat(llvm.status()).as(llvm.err()).isZero();
        assertThat(ours).isEqualTo(new Command(0, llvm.out(), ""));
    }

    @Test
    void runsTheManualsExample() {
        String program = Clang.program(Checkout.file("distribution/examples/openmp/saxpy.c"), "")
                .toString();
        assertThat(Command.offload(folder, "exec", program).out()).isEqualToIgnoringNewLines("12 24 36, on a device");
    }

    @Test
    void saysSoIfAProgramNeverUsedUs() throws IOException {
        Files.writeString(folder.resolve("plain.c"), "int main(void) {\n#pragma omp target\n;\nreturn 3;\n}\n");
        Command.succeed(folder, "gcc -fopenmp -foffload=disable plain.c -o from-gcc");
        Command.succeed(folder, "gcc plain.c -o plain");
        String ofGcc = "offload: from-gcc never used Offload4j, since gcc's target regions go to libgomp";

        Command direct = Command.offload(folder, "exec", "./plain");
        Command scripted = Command.offload(folder, "exec", "bash", "-c", "./plain; ./from-gcc; exit 0");

        assertThat(direct.status()).isEqualTo(3);
        assertThat(direct.err()).startsWith("offload: plain never used Offload4j, since it has no device code");
        assertThat(scripted.err()).startsWith(ofGcc).hasLineCount(1);
    }

    @Test
    void anApplicationCallsALibraryOfClang19() throws IOException {
        Path library =
                Clang.library("sums19", "libraries/sums.c -DFACTOR=3 -DGLOBAL=factor" + Clang.OFFLOAD + Clang.OF_19);
        Files.writeString(folder.resolve("Scale.java"), """
                import java.lang.foreign.*;
                import org.offload4j.*;
                import org.offload4j.openmp.*;

                void main(String[] arguments) throws Throwable {
                    OpenMpLibrary library;
                    try (var kept = Offload.open()) {
                        try (var offload = Offload.open()) {
                            library = OpenMp.of(offload).load(Path.of(arguments[0]));
                            var type = FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_LONG);
                            IO.println(Linker.nativeLinker().downcallHandle(library.findOrThrow("scale"), type).invoke(5));
                            library.check();
                        }
                        for (Runnable refused : List.<Runnable>of(library::check, () -> OpenMp.of(kept.newScope()))) {
                            try {
                                refused.run();
                            } catch (OffloadException e) {
                                IO.println(e.code());
                            }
                        }
                    }
                }
                """);

        assertThat(Command.offload(folder, "java", "Scale.java", library.toString()))
                .isEqualTo(new Command(0, "15\nCLOSED\nUNSUPPORTED\n", ""));
    }

    @Test
    void followsTheSpecificationWhereLlvmDoesNot() {
        Command result = Command.run(exec("own/exact.c", Map.of()));

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err()).contains("of 17 bytes runs past its allocation", "is not an allocation on host:0");
    }

    @Test
    void keepsArgumentsStreamsSignalsLocaleStackAndStatus() throws IOException {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        ProcessBuilder builder = exec(
                PROCESS,
                Map.of("LC_ALL", "C.UTF-8", "OFFLOAD_JAVA_OPTIONS", "-Djava.io.tmpdir=" + temporary),
                "behave",
                "two words",
                "",
                "--help");
        builder.redirectInput(Files.writeString(folder.resolve("in"), "input\n").toFile());

        Command result = Command.run(builder);

        assertThat(result.err()).isEqualTo("to standard error\n");
        assertThat(result.out()).endsWith("[two words][][--help]input\nat exit 0\n");
        assertThat(result.status()).isEqualTo(42);
        assertThat(temporary).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"crash, 11", "raise, 13"})
    void diesOfTheSignalThatWouldKillItAnyway(String how, int signal) {
        Command result = process(Map.of(), how, Integer.toString(signal));

        assertThat(result).isEqualTo(new Command(128 + signal, "on host 0, devices 1\n", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"limits", "rounding"})
    void theProgramsOwnStateStays(String what) {
        Command result = process(Map.of(), what);
        assertThat(result.status()).as(result.err()).isZero();
    }

    @Test
    void aDestructorStillFindsWhatWasMapped() {
        assertThat(process(Map.of(), "destructor")).isEqualTo(new Command(0, "9\n", ""));
    }

    @Test
    void aLibraryThatReplacesAnotherGetsItsOwnVariables() {
        Command result =
                Command.run(exec("own/reloading.c", Map.of(), Clang.sums(2).toString()));
        assertThat(result.status()).as(result.err()).isZero();
    }

    @Test
    void aVariableThatTwoLibrariesDefineStaysWithTheFirst() {
        Path twin = Clang.library("twin", "libraries/sums.c -DFACTOR=2 -DGLOBAL=factor2" + Clang.OFFLOAD);
        Command result =
                Command.run(exec("own/interposed.c", Map.of(), Clang.sums(2).toString(), twin.toString()));
        assertThat(result.status()).as(result.err()).isZero();
    }

    @Test
    void aWrapperMayChangeTheFolderButNotDropOurVariables() throws IOException {
        Files.writeString(folder.resolve("a.conf"), "host.devices = 3");
        ProcessBuilder wrapped = Command.offloadProcess(
                folder, "exec", "env", "-C", "/", Clang.program(PROCESS).toString(), "nothing");
        wrapped.environment().put("OFFLOAD_CONFIG", "a.conf");
        assertThat(Command.run(wrapped)).isEqualTo(new Command(0, "on host 0, devices 3\n", ""));

        wrapped.command().add(wrapped.command().indexOf("-C"), "--unset=OFFLOAD4J_EXEC_JVM");
        Command result = Command.run(wrapped);
        assertThat(result.status()).isEqualTo(ABORTED);
        assertThat(result.err()).contains("OFFLOAD4J_EXEC_JVM is not set");
    }

    @Test
    void aForkedChildCanExitButNotOffload() {
        Command result = process(Map.of(), "fork");

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err()).isEqualTo("offload: a forked child cannot use its parent's devices\n");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            extend  | cannot map values\\[2:6] at RANGE of 24 bytes: it extends the mapping of values\\[0:4] at RANGE of 16 bytes.*
            present | values at RANGE of 32 bytes has the modifier 'present', but is not mapped on host:0
            device  | device 9 is out of range: there is 1 device, .*
            stride  | clang 22 does not say where m\\[1:2:two]\\[0:2] lies; .*
            """)
    void aFailedConstructNamesItsLineAndEndsTheProgram(String error, String message) throws IOException {
        List<String> source = Files.readAllLines(Clang.SOURCES.resolve(PROCESS));
        int line = 1
                + source.stream()
                        .takeWhile(text -> !text.endsWith("/* " + error + " */"))
                        .toList()
                        .size();

        Command result = process(Map.of(), error);

        assertThat(result.status()).isEqualTo(ABORTED);
        assertThat(result.err())
                .matches("offload: the .* at own/process.c:" + line + ":1 failed: "
                        + message.replace("RANGE", "\\[0x\\w+, 0x\\w+\\)") + "\n");
    }

    @ParameterizedTest
    @CsvSource({
        "routine, omp_target_alloc failed: device 9 is out of range",
        "version, unknown ABI version 4",
        "old, from a clang before 15"
    })
    void soDoesABadCall(String error, String message) {
        Command result = process(Map.of(), error);

        assertThat(result.status()).isEqualTo(ABORTED);
        assertThat(result.err()).contains(message);
    }

    @Test
    void offloadingCanBeDisabled() {
        assertThat(process(Map.of("OMP_TARGET_OFFLOAD", "disabled"), "present"))
                .isEqualTo(new Command(0, "on host 1, devices 0\n", ""));
    }

    @Test
    void tellsWhatItDoesIfAsked() {
        Command result = process(Map.of("LIBOMPTARGET_INFO", "0x3c"), "extend");

        assertThat(result.err())
                .containsSubsequence(
                        "host:0: launch __omp_offloading_",
                        "host:0: map on_host at",
                        "host:0: copy 4 bytes from the device",
                        "host:0: unmap on_host at",
                        "failed",
                        "host:0: has values[0:4] at")
                .doesNotContain("items");
    }

    @Test
    void aBadNumberOfDevicesIsAnError() {
        Command result = process(Map.of("OFFLOAD_HOST_DEVICES", "0"), "nothing");

        assertThat(result.status()).isEqualTo(ABORTED);
        assertThat(result.err()).contains("bad OFFLOAD_HOST_DEVICES '0': expected a number from 1 to 64");
    }

    @Test
    void aMissingProgramHasTheShellsStatus() throws IOException {
        Files.createFile(folder.resolve("text"));

        assertThat(Command.offload(folder, "exec", "./absent"))
                .isEqualTo(new Command(127, "", "offload: no such program: ./absent\n"));
        assertThat(Command.offload(folder, "exec", "./text").status()).isEqualTo(126);
    }

    @Test
    void theExampleBundleCallsALibrary() throws IOException {
        Path source = Checkout.file("distribution/examples/openmp/pi.c");
        Path library = Clang.library("pi", Clang.SOURCES.relativize(source) + Clang.OFFLOAD);
        Files.copy(library, folder.resolve("libpi.so"));
        Files.copy(Checkout.jar("distribution/examples"), folder.resolve("examples.jar"));

        Command result = Command.offload(folder, "-c", "felix:start file:examples.jar; example:pi libpi.so 100000");

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.out()).contains("3.14159265");
    }

    private Command process(Map<String, String> variables, String... arguments) {
        return Command.run(exec(PROCESS, variables, arguments));
    }

    private ProcessBuilder exec(String source, Map<String, String> variables, String... arguments) {
        ProcessBuilder builder =
                Command.offloadProcess(folder, "exec", Clang.program(source).toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().putAll(variables);
        return builder;
    }
}
