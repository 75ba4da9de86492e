package org.offload4j.opencl;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.spi.NativeLibrary;

/** Finds out why a driver gave no platform. The loader skips such a driver in silence, so this looks where the loader does. */
final class InstalledDrivers {
    private static final int LONGEST_PATH = 4096;

    private InstalledDrivers() {}

    /**
     * What is wrong with the drivers, given how many platforms the loader has found. A driver that loads and has no
     * platform only lacks its hardware, so that is told only if there is nothing else.
     */
    static List<String> problems(int platforms) {
        List<String> problems = new ArrayList<>();
        try {
            List<String> entries = entries();
            if (platforms < entries.size()) {
                entries.forEach(entry -> problemOf(entry, platforms == 0).ifPresent(problems::add));
            }
        } catch (IOException | UncheckedIOException | InvalidPathException e) {
            problems.add("the list of OpenCL drivers cannot be read: " + e);
        }
        return problems;
    }

    /** Each is a library, or a file that ends in {@code .icd} and names one. */
    private static List<String> entries() throws IOException {
        Path usual = Path.of(variable("OPENCL_VENDOR_PATH").orElse("/etc/OpenCL/vendors"));
        Optional<String> chosen = variable("OCL_ICD_VENDORS");
        Path folder = chosen.map(Path::of).orElse(usual);
        if (Files.isDirectory(folder)) {
            try (Stream<Path> files = Files.list(folder)) {
                return files.map(Path::toString)
                        .filter(InstalledDrivers::isList)
                        .sorted()
                        .toList();
            }
        }
        return chosen
                .map(name -> isList(name) && Files.exists(usual.resolve(name))
                        ? usual.resolve(name).toString()
                        : name)
                .stream()
                .toList();
    }

    private static boolean isList(String entry) {
        return entry.endsWith(".icd");
    }

    private static Optional<String> problemOf(String entry, boolean alone) {
        String library = entry;
        if (isList(entry)) {
            try (InputStream in = Files.newInputStream(Path.of(entry))) {
                // As the loader does, this keeps any space or carriage return.
                library = new String(in.readNBytes(LONGEST_PATH), UTF_8).replaceFirst("\n\\z", "");
            } catch (IOException e) {
                return Optional.of(entry + " cannot be read: " + e);
            }
            if (library.isEmpty() || !library.equals(library.strip())) {
                return Optional.of(entry + " must hold a library's name, with no space or carriage return around it");
            }
        }
        String driver = "the driver " + library + ", which " + (isList(entry) ? entry : "OCL_ICD_VENDORS") + " names,";
        String prefix = library + ": ";
        return NativeLibrary.loadFailure(library)
                .map(reason -> driver + " cannot be loaded: " + reason.replace(prefix, ""))
                .or(() -> alone ? Optional.of(driver + " offers no platform") : Optional.empty());
    }

    static Optional<String> variable(String name) {
        return Optional.ofNullable(System.getenv(name)).filter(value -> !value.isEmpty());
    }
}
