package org.offload4j.itests.toy.backend;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;

/** Loads code in any of the three ways, and lists the kernels where the runtime cannot. */
@SuppressWarnings("restricted")
final class ToyProgram implements DriverProgram {
    /** By their codes in signature.h. */
    private static final List<ScalarType> TYPES = Stream.of(
                    "BOOL INT8 UINT8 INT16 UINT16 INT32 UINT32 INT64 UINT64 FLOAT DOUBLE OPAQUE".split(" ", -1))
            .map(ScalarType::valueOf)
            .toList();

    @SuppressWarnings("MustBeClosedChecker") // unload closes it.
    private final Arena arena = Arena.ofShared();

    private final List<String> names;
    private final SymbolLookup library;

    ToyProgram(Code code, byte[] given) throws IOException {
        Path folder = Files.createTempDirectory("toy");
        try {
            byte[] image = code == Code.SOURCE ? build(given, folder) : given;
            String text = new String(image, ISO_8859_1);
            int start = code == Code.ELF ? 0 : text.indexOf('\n') + 1;
            names = Stream.of(text.substring(0, start).strip().split(" ", -1))
                    .skip(1)
                    .toList();
            Path file = Files.write(folder.resolve("loaded"), Arrays.copyOfRange(image, start, image.length));
            library = SymbolLookup.libraryLookup(file, arena);
        } finally {
            Stream.of("kernels.c", "code", "image", "loaded", "")
                    .forEach(name -> folder.resolve(name).toFile().delete());
        }
    }

    private static byte[] build(byte[] source, Path folder) throws IOException {
        Files.write(folder.resolve("kernels.c"), source);
        Process process = new ProcessBuilder(Code.OWN_COMPILER)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String log = new String(process.getInputStream().readAllBytes(), ISO_8859_1);
        if (process.onExit().join().exitValue() != 0) {
            throw new OffloadException(ErrorCode.COMPILE_FAILED, log);
        }
        return Files.readAllBytes(folder.resolve("image"));
    }

    @Override
    public List<BuiltKernel> builtKernels() {
        return names.stream().map(this::describe).toList();
    }

    /** Reads the record that signature.h describes. */
    private BuiltKernel describe(String name) {
        MemorySegment signature =
                library.findOrThrow("offload__signature_" + name).reinterpret(Long.MAX_VALUE);
        int count = signature.get(JAVA_BYTE, 2);
        String[] declarations = signature.getString(4L + count).split(";", -1);
        List<Parameter> parameters = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int type = signature.get(JAVA_BYTE, 3L + i);
            parameters.add(new Parameter(
                    declarations[i].replaceAll(".*\\W", ""), TYPES.get(type & 15), (type & 16) != 0, (type & 32) != 0));
        }
        BuiltKernel.Kind kind = signature.get(JAVA_BYTE, 1) == 0 ? BuiltKernel.Kind.LOOP : BuiltKernel.Kind.GRID;
        return new BuiltKernel(name, "offload__kernel_" + name, kind, parameters, Optional.empty());
    }

    @Override
    public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        return new ToyQueue.Kernel(library.findOrThrow(symbol));
    }

    @Override
    public long global(String symbol) {
        return library.findOrThrow(symbol).address();
    }

    @Override
    public void unload() {
        arena.close();
    }
}
