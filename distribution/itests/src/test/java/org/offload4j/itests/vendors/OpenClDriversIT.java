package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Drivers that are installed badly, and kernels that ask much of them. Each case needs a process of its own. */
class OpenClDriversIT {
    private static final Path POCL = Path.of("/etc/OpenCL/vendors/pocl.icd");

    @TempDir
    Path folder;

    @BeforeEach
    void needsPocl() {
        Command.assumePresent(POCL);
    }

    private Command run(Map<String, Object> environment, String... arguments) {
        ProcessBuilder process = Command.offloadProcess(folder, arguments);
        process.environment().put("OFFLOAD_OPENCL_LIBRARY", "libOpenCL.so.1");
        environment.forEach((name, value) -> process.environment().put(name, value.toString()));
        return Command.run(process);
    }

    /** A library that needs another, which is missing. */
    private Path brokenLibrary(String name) throws IOException {
        Files.writeString(folder.resolve("empty.c"), "");
        Command.succeed(folder, "cc -shared empty.c -o libgone.so");
        Command.succeed(folder, "cc -shared empty.c -L. -Wl,--no-as-needed -lgone -o", name);
        Files.delete(folder.resolve("libgone.so"));
        return folder.resolve(name);
    }

    @Test
    void eachDriverThatGivesNoPlatformIsNamedWithItsCause() throws IOException {
        Path broken = brokenLibrary("libbroken.so");
        Files.writeString(folder.resolve("a.icd"), broken + "\n");
        Files.writeString(folder.resolve("b.icd"), "libabsent.so.1");
        Files.writeString(folder.resolve("c.icd"), "libm.so.6\n");
        Files.writeString(folder.resolve("d.icd"), "libm.so.6\r\n");
        assertThat(run(Map.of("OCL_ICD_VENDORS", folder), "backends").out())
                .containsPattern("opencl .*unavailable")
                .containsSubsequence(
                        "the driver " + broken,
                        "a.icd names, cannot be loaded: libgone.so: ",
                        "the driver libabsent.so.1",
                        "b.icd names, cannot be loaded",
                        "c.icd names, offers no platform",
                        "d.icd must hold a library's name")
                .doesNotContain("no OpenCL platform is installed");

        Files.copy(POCL, folder.resolve("pocl.icd"));
        assertThat(run(Map.of("OCL_ICD_VENDORS", folder), "backends").out())
                .containsPattern("opencl .*active .*a.icd names, cannot be loaded")
                .doesNotContain("offers no platform");
    }

    @Test
    void aLibraryOnTheLoadersPathThatCannotBeLoadedIsNotCalledMissing() throws IOException {
        brokenLibrary("libOpenCL.so.1");
        assertThat(run(Map.of("LD_LIBRARY_PATH", folder), "backends").out())
                .containsPattern("opencl .*unavailable .*libOpenCL.so.1 cannot be loaded: libgone.so: ");
    }

    /** Not even root can make a folder in a file, or a file in /proc. */
    @Test
    void aCacheFolderThatCannotBeWrittenIsNamed() throws IOException {
        Path inAFile = Files.createFile(folder.resolve("file")).resolve("cache");
        assertThat(run(Map.of("POCL_CACHE_DIR", inAFile), "backends").out())
                .containsPattern("opencl .*unavailable")
                .contains("cannot write to its cache folder " + inAFile);

        String saxpy = Checkout.example("saxpy.c").toString();
        Command result =
                run(Map.of("POCL_CACHE_DIR", "/proc"), "-c", "run " + saxpy + " saxpy 1 1 1 1 --device opencl");
        assertThat(result.err()).contains("cannot write to its cache folder /proc");
    }

    @Test
    void aBlocksPrivateArraysMayBeFarLargerThanAUsualStack() throws IOException {
        Files.writeString(folder.resolve("k.cl"), """
            kernel void k(global int *places, global int *sum) {
                int table[25000];
                for (int i = 0; i < 25000; i++) table[i] = i;
                barrier(CLK_LOCAL_MEM_FENCE);
                atomic_add(sum, table[*places + get_local_id(0)]);
            }
            """);
        Command result = run(Map.of(), "-c", "run k.cl k 7 0 --device opencl --grid 1024 --block 1024");
        assertThat(result).isEqualTo(new Command(0, "places = [7]\nsum = [" + (7 * 1024 + 512 * 1023) + "]\n", ""));
    }
}
