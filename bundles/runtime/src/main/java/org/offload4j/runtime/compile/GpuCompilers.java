package org.offload4j.runtime.compile;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.SettingSearch;
import org.offload4j.runtime.compile.Compiler.Kind;
import org.offload4j.runtime.compile.cuda.Ptx;
import org.offload4j.spi.Setting;

/** Finds the compilers that a machine has for GPUs. Each method that finds none throws, and says what to do. */
record GpuCompilers(Map<String, String> environment) {
    private static final Pattern CLANG = Pattern.compile("clang-(\\d{1,4})");
    /** The version in the name is required, because the file without one may be a stub for linking. */
    private static final Pattern NVRTC = Pattern.compile("libnvrtc\\.so\\.(\\d{1,4})(?:\\.\\d+)*");
    /** The first clang that can build a C kernel for NVIDIA. Older ones are tried after plain clang, which may be newer. */
    private static final int FIRST_GOOD_CLANG = 17;

    private static final String OFF = "off";

    /** The compilers for C on an NVIDIA GPU, best first. */
    List<Compiler> forNvidia(String target) {
        String architecture = " -arch=" + target.replace("sm_", "compute_");
        List<Compiler> found = new ArrayList<>();
        List<String> missing = new ArrayList<>();
        // Relocatable code keeps and exports the globals.
        for (Supplier<Compiler> search : List.<Supplier<Compiler>>of(
                () -> Compiler.of(
                        Kind.NVRTC, nvrtc(), "-std=c++20 -default-device -device-int128 -rdc=true" + architecture),
                () -> Compiler.of(Kind.NVCC, nvcc(), "-ptx -x cu -rdc=true" + architecture),
                () -> clangForNvidia(target))) {
            try {
                found.add(search.get());
            } catch (OffloadException e) {
                missing.add(e.getMessage());
            }
        }
        if (found.isEmpty()) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED,
                    "compiling for an NVIDIA GPU needs NVRTC, nvcc or clang:\n  " + String.join("\n  ", missing));
        }
        return found;
    }

    /** The settings that {@link #forNvidia} follows. */
    String choiceForNvidia() {
        return String.join(
                "\0",
                nvrtcSetting().map(Setting::text).orElse(""),
                environment.getOrDefault("OFFLOAD_NVCC", ""),
                environment.getOrDefault("OFFLOAD_CLANG", ""));
    }

    private static Optional<Setting> nvrtcSetting() {
        return SettingSearch.find("nvrtc", "OFFLOAD_NVRTC");
    }

    Compiler clangForNvidia(String target) {
        return clang(Toolchain.NVIDIA, "-march=" + target + " --cuda-feature=+ptx" + Ptx.versionFor(target) + " -S");
    }

    Compiler clang(String triple, String flags) {
        List<Release> releases = new ArrayList<>(
                newestFirst(Executables.folders(environment, "PATH"), CLANG).toList());
        long good = releases.stream()
                .filter(clang -> clang.version() >= FIRST_GOOD_CLANG)
                .count();
        releases.add((int) good, new Release(Path.of("clang"), 0));
        List<String> usual =
                releases.stream().map(clang -> clang.file().toString()).toList();
        List<String> clang = Executables.find(
                environment, "OFFLOAD_CLANG", usual, "install the packages clang-22 and lld-22, or another release");
        return Compiler.of(
                Kind.C, clang, Toolchain.C_FLAGS + " -ffreestanding -nogpulib --target=" + triple + " " + flags);
    }

    List<String> nvcc() {
        return Executables.find(
                environment,
                "OFFLOAD_NVCC",
                List.of("nvcc", "/usr/local/cuda/bin/nvcc"),
                "install NVIDIA's CUDA toolkit");
    }

    private List<String> nvrtc() {
        Optional<Setting> setting = nvrtcSetting();
        if (setting.isEmpty()) {
            return toolkitFolders()
                    .flatMap(folder -> nvrtcAt(folder).stream())
                    .findFirst()
                    .orElseThrow(
                            () -> missing("NVRTC was not found; install NVIDIA's CUDA toolkit, or set OFFLOAD_NVRTC"));
        }
        String source = setting.get().source();
        if (setting.get().text().equalsIgnoreCase(OFF)) {
            throw missing("NVRTC is turned off by " + source);
        }
        return setting.get().parse(place -> nvrtcAt(Path.of(place))).orElseThrow(() -> {
            String problem =
                    "the NVRTC that " + source + " names, " + setting.get().text() + ", was not found";
            System.getLogger("org.offload4j").log(System.Logger.Level.WARNING, problem);
            return missing(problem);
        });
    }

    private Stream<Path> toolkitFolders() {
        Stream<Path> ofNvcc = Executables.folders(environment, "PATH")
                .filter(folder -> Files.exists(folder.resolve("nvcc")))
                .map(folder ->
                        Executables.real(folder.resolve("nvcc").toString()).resolveSibling(".."));
        Stream<Path> homes = Stream.of("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX")
                .flatMap(variable -> Executables.folders(environment, variable));
        Stream<Path> libraries = Stream.of(homes, ofNvcc, Stream.of(Path.of("/usr/local/cuda"), Path.of("/usr")))
                .flatMap(some -> some)
                .flatMap(home -> Stream.of("lib64", "lib", "lib/" + HostCpu.ARCHITECTURE + "-linux-gnu")
                        .map(home::resolve));
        return Stream.concat(Executables.folders(environment, "LD_LIBRARY_PATH"), libraries);
    }

    /** Finds NVRTC at a path, which may name the library or its folder. */
    private static Optional<List<String>> nvrtcAt(Path place) {
        return Stream.concat(
                        Stream.of(place), newestFirst(Stream.of(place), NVRTC).map(Release::file))
                .filter(Files::isRegularFile)
                .findFirst()
                .map(library -> List.of(Executables.real(library.toString()).toString()));
    }

    private record Release(Path file, int version) {}

    private static Stream<Release> newestFirst(Stream<Path> folders, Pattern name) {
        return folders.flatMap(folder -> Stream.ofNullable(new File(folder.toString()).list())
                        .flatMap(Stream::of)
                        .map(name::matcher)
                        .filter(Matcher::matches)
                        .map(file -> new Release(folder.resolve(file.group()), Integer.parseInt(file.group(1)))))
                .sorted(Comparator.comparingInt(Release::version).reversed());
    }

    private static OffloadException missing(String message) {
        return new OffloadException(ErrorCode.COMPILE_FAILED, message);
    }
}
