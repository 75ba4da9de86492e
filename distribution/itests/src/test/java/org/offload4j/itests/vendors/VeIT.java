package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.offload4j.DeviceLostException;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.itests.support.Vendor;

class VeIT extends OverStandIn {
    private static final Path SAXPY = Checkout.file("distribution/stand-ins/target/saxpy.ve.so");

    VeIT() {
        super(Vendor.VE);
    }

    @Override
    List<String> callsThatMustBeReached() {
        return List.of(
                "veo_proc_create",
                "veo_context_open",
                "veo_alloc_mem",
                "veo_load_library",
                "veo_get_sym",
                "veo_args_alloc",
                "veo_args_set_float",
                "veo_call_async",
                "veo_call_async_vh",
                "veo_async_read_mem",
                "veo_call_peek_result",
                "veo_unload_library");
    }

    @Test
    void passesTheSelfTestAndReportsWhatItLacks() {
        assertThat(selfTest()).containsPattern("block.barriers +UNSUPPORTED").containsPattern("heap.reuse +PASS");
    }

    @Test
    void theStandInRejectsEveryTrapAndCrashesInLlvmsOrder() {
        commitTraps(SAXPY);
        assertThat(Command.run(
                        "sh",
                        "-c",
                        "ulimit -c 0; exec \"$0\" image llvm",
                        folder.resolve("traps").toString()))
                .isEqualTo(new Command(139, "freeing a cached block after its process has gone\n", ""));
    }

    @Test
    void aCardsProcessStartsAtFirstUseAndOutlivesTheThreadThatAsked() throws Exception {
        assertThat(offload.backends().start("ve").devices()).containsExactly("ve:0", "ve:1");
        assertThat(driver.calls("veo_proc_create")).isZero();
        Thread.ofPlatform().start(() -> device(1).allocate(1)).join();
        assertThat(driver.get("slot")).isEqualTo(2);
        assertThat(device(0).allocate(1 << 20).address())
                .as("cards repeat addresses")
                .isEqualTo(device(1).allocate(1 << 20).address() - 256);
        assertSaxpyWorks(device(1));
    }

    @Test
    void aJobSchedulersListIsIndexedAndEachAbsenceHasItsReason() throws IOException {
        BiFunction<String, String, String> with = (name, value) -> {
            ProcessBuilder process = Command.offloadProcess(folder, "-c", "backends; run " + SAXPY + " saxpy 1 2 3 4");
            process.environment()
                    .putAll(Map.of("OFFLOAD_VE_LIBRARY", vendor.library().toString(), name, value));
            Command result = Command.run(process);
            return result.out() + result.err();
        };
        assertThat(with.apply("_VENODELIST", "3 2"))
                .contains("active       ve:0", "y = [10.0]")
                .doesNotContain("ve:1", "violations");
        assertThat(with.apply("_VENODELIST", "3")).contains("node 3: it is offline");
        assertThat(with.apply("OFFLOAD_VE_ROOT", folder.toString())).contains("there is no Vector Engine");
        assertThat(with.apply("VE_OMP_NUM_THREADS", "20")).contains("needs 80 free huge pages, and there are 64");
    }

    @Test
    void eachGenerationOfCardGetsItsOwnImage() throws IOException {
        Path both = folder.resolve("both.bin");
        Path newer = folder.resolve("ve3.bin");
        KernelSource source = KernelSource.file(Checkout.example("saxpy.c"));
        Files.write(both, offload.images().compile(source, List.of("ve3", "ve")));
        Files.write(newer, offload.images().compile(source, List.of("ve3")));
        assertThat(device(0).load(both).kernelNames()).containsExactly("saxpy");
        assertThatThrownBy(() -> device(0).load(newer)).hasMessageEndingWith("was built for ve3, but ve:0 needs ve");

        Command.succeed(folder, "cp -a", Checkout.file("distribution/stand-ins/target/ve-root"), "root");
        for (String card : List.of("ve0", "ve1")) {
            Files.writeString(folder.resolve("root/sys/class/ve/" + card + "/ve_arch_class"), "ve3\n");
        }
        try (var _ = SystemProperty.set("ve.root", folder.resolve("root"))) {
            driver.set("ve3", 1);
            restart();
        }
        assertThat(device(0).info().architecture()).isEqualTo("ve3");
        assertSaxpyWorks(device(0));
        assertThat(device(0).load(both).kernelNames()).containsExactly("saxpy");
        assertThatThrownBy(() -> device(0).load(SAXPY)).hasMessageEndingWith("was built for ve, but ve:0 needs ve3");
    }

    @Test
    void anImageIsAPrivateFileUntilItIsUnloaded() throws IOException {
        Supplier<Set<File>> images = () -> new HashSet<>(List.of(new File(System.getProperty("java.io.tmpdir"))
                .listFiles((parent, name) -> name.startsWith("offload4j-ve"))));
        Set<File> before = images.get();
        Program program = device(0).load(SAXPY);
        Set<File> added = images.get();
        added.removeAll(before);
        assertThat(added).hasSize(1);
        Path file = added.iterator().next().toPath();
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        program.close();
        assertThat(file).doesNotExist();
    }

    @Test
    void aLoopIsSpreadOverTheCardsCores() {
        Kernel kernel = device(0).compile(KernelSource.text("k.c", """
            #include <offload.h>
            #include <omp.h>
            OFFLOAD_KERNEL(k, int *inside) { OFFLOAD_FOR(i, 1000) offload_atomic_add(inside, omp_get_level()); }
            """)).kernel("k");
        DeviceQueue queue = device(0).newQueue();
        var inside = queue.upload(new int[1]);
        queue.launch(kernel, Grid.of(1000), inside);
        assertThat(queue.download(inside)).containsExactly(1000);
    }

    @Test
    void aKernelThatKillsItsProcessLosesOneCardUntilARestart() {
        Kernel wild = device(0)
                .compile(KernelSource.text(
                        "k.c",
                        "#include <offload.h>\nOFFLOAD_GRID_KERNEL(k, long address) { *(volatile int *)address = 1; }"))
                .kernel("k");
        DeviceQueue queue = device(0).newQueue();
        var buffer = queue.upload(new int[1]);
        driver.set("paused", 1);
        queue.launch(wild, ONE, 8);
        queue.fill(buffer, 1);
        driver.set("paused", 0);
        assertThatThrownBy(queue::finish)
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContainingAll("killed by signal 11", "restarting the backend");
        assertSaxpyWorks(device(1));
        restart();
        assertSaxpyWorks(device(0));
    }

    @Test
    void allFourBackendsWorkTogetherAndEachCanComeAndGo() {
        String run = "run " + Checkout.example("saxpy.c") + " saxpy 1 2 3 4 --device ";
        List<String> names = List.of("host", "cuda", "amdgpu", "ve");
        StringBuilder script = new StringBuilder("devices");
        for (String name : names) {
            script.append("; offload:uninstall " + name);
            names.stream().filter(other -> !other.equals(name)).forEach(other -> script.append("; " + run + other));
            script.append("; offload:install " + name);
        }
        Command result = Command.offload(folder, "--stand-ins", "-c", script.toString());
        assertThat(result.err()).isEmpty();
        assertThat(result.out().lines())
                .filteredOn(line -> line.equals("y = [10.0]"))
                .hasSize(12);
        assertThat(result.out().lines())
                .filteredOn(line -> line.matches("(cuda|amdgpu|ve):\\d .*"))
                .hasSize(6)
                .allMatch(line -> line.contains("Stand-in"));
    }
}
