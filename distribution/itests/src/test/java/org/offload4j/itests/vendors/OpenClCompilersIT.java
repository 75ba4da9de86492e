package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.SystemProperty;

/** What the backend hands to a driver for each shipped kernel, given to compilers that are stricter than PoCL's. */
class OpenClCompilersIT {
    /** OpenCL has no heap and no globals. */
    private static final Pattern NOT_FOR_OPENCL = Pattern.compile("[mc]alloc\\(|OFFLOAD_GLOBAL");

    @TempDir
    static Path folder;

    private static final List<Path> SOURCES = new ArrayList<>();

    @BeforeAll
    static void saveWhatTheDriverGets() throws IOException {
        Path saved = folder.resolve("saved");
        try (var _ = SystemProperty.set("opencl.library", OpenClDisguise.build(folder, "SAVE_AS=\"" + saved + "\""));
                Offload offload = Offload.open()) {
            for (Path kernel : shipped()) {
                String text = Files.readString(kernel);
                if (text.contains("#include <offload.h>")
                        && !NOT_FOR_OPENCL.matcher(text).find()) {
                    // Ops has a form for GPUs, which is what these compilers build for.
                    offload.device("opencl")
                            .compile(KernelSource.file(kernel).define("ON_GPU", 1))
                            .close();
                    SOURCES.add(Files.move(saved, folder.resolve(SOURCES.size() + "-" + kernel.getFileName() + "l")));
                }
            }
        }
        assertThat(SOURCES).hasSizeGreaterThan(15);
    }

    private static List<Path> shipped() throws IOException {
        try (Stream<Path> bundles = Files.walk(Checkout.file("bundles"));
                Stream<Path> examples = Files.list(Checkout.example(""))) {
            return Stream.concat(bundles.filter(file -> file.toString().contains("/src/main/resources/")), examples)
                    .filter(file -> file.toString().endsWith(".c"))
                    // The four programs of Ops are large, and two have both widths and both kinds of number.
                    .filter(file -> !file.endsWith("ops/int.c") && !file.endsWith("ops/double.c"))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void noVariadicMacroIsLeftEvenInASkippedBranch() {
        assertThat(SOURCES).allSatisfy(file -> assertThat(file).content().doesNotContain("...", "__VA_"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"CL1.2", "CL2.0", "CL3.0 -Xclang -cl-ext=-cl_khr_fp64,-__opencl_c_fp64,-cl_khr_fp16"})
    void clangFindsNoExtension(String language) {
        Command.assumeInstalled("clang-22");
        Command.succeed(
                folder,
                "clang-22 -x cl --target=spir64 -pedantic-errors -fsyntax-only -cl-std=" + language,
                SOURCES.toArray());
    }

    @ParameterizedTest
    @ValueSource(strings = {"CL1.2", "CL3.0"})
    void nvidiasCompilerBuildsThem(String language) {
        Path library = Command.assumePresent(Checkout.file(".build/cuda-13/cuda-compat/libnvidia-nvvm.so.4"));
        Command.succeed(
                folder, "cc -Wall -Werror -o nvidia", Checkout.file("distribution/stand-ins/opencl/nvidia_compiler.c"));
        String options = "-cl-nv-arch sm_80 -cl-kernel-arg-info -w -cl-fp32-correctly-rounded-divide-sqrt -cl-nv-cstd=";
        String ptx = Command.succeed(
                folder,
                "./nvidia",
                Stream.concat(Stream.of(library, options + language), SOURCES.stream())
                        .toArray());
        assertThat(ptx).contains(".entry offload__kernel_saxpy", ".entry offload__kernel_doubles", "membar.gl");
    }

    /** Tiger Lake has no double. */
    @Test
    void intelsCompilerForGpusBuildsThem() {
        Command.assumeInstalled("ocloc");
        for (Path source : SOURCES) {
            Command.succeed(folder, "ocloc compile -q -device tgllp -options -cl-std=CL3.0 -file", source);
        }
    }
}
