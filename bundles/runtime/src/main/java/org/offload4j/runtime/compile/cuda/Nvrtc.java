package org.offload4j.runtime.compile.cuda;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * Runs NVRTC, which is a library, as a command. In a JVM of its own it can be interrupted, its crash ends nothing else,
 * and its hundred megabytes do not stay loaded. This class is copied there alone, so it may use no other of ours.
 */
final class Nvrtc {
    private static final Arena ARENA = Arena.global();

    private final SymbolLookup library;

    @SuppressWarnings("restricted")
    private Nvrtc(Path file) {
        library = SymbolLookup.libraryLookup(file, ARENA);
    }

    /** Takes LIBRARY OPTION... SOURCE -o OUTPUT, and writes PTX. */
    static void main(String[] arguments) throws Throwable {
        int source = arguments.length - 3;
        try {
            System.exit(new Nvrtc(Path.of(arguments[0]))
                    .compile(
                            List.of(arguments).subList(1, source),
                            Path.of(arguments[source]),
                            Path.of(arguments[source + 2])));
        } catch (IllegalArgumentException e) {
            System.out.println("error: " + arguments[0] + " cannot be used as NVRTC: " + e.getMessage());
            System.exit(1);
        }
    }

    private int compile(List<String> options, Path source, Path output) throws Throwable {
        MemorySegment place = ARENA.allocate(ADDRESS);
        MemorySegment none = MemorySegment.NULL;
        int status =
                call("nvrtcCreateProgram", place, ARENA.allocateFrom(Files.readString(source)), none, 0, none, none);
        if (status != 0) {
            return status;
        }
        MemorySegment program = place.get(ADDRESS, 0);
        MemorySegment array = ARENA.allocate(ADDRESS, options.size());
        for (int i = 0; i < options.size(); i++) {
            array.setAtIndex(ADDRESS, i, ARENA.allocateFrom(options.get(i)));
        }
        status = call("nvrtcCompileProgram", program, options.size(), array);
        System.out.print(text("nvrtcGetProgramLog", program));
        if (status == 0) {
            Files.writeString(output, text("nvrtcGetPTX", program));
        }
        return status;
    }

    private String text(String getter, MemorySegment program) throws Throwable {
        MemorySegment size = ARENA.allocate(JAVA_LONG);
        call(getter + "Size", program, size);
        MemorySegment text = ARENA.allocate(size.get(JAVA_LONG, 0) + 1);
        call(getter, program, text);
        return text.getString(0);
    }

    @SuppressWarnings("restricted")
    private int call(String name, Object... arguments) throws Throwable {
        MemorySegment function = library.find(name).orElseThrow(() -> new IllegalArgumentException("it lacks " + name));
        MemoryLayout[] layouts = Stream.of(arguments)
                .map(argument -> argument instanceof Integer ? JAVA_INT : ADDRESS)
                .toArray(MemoryLayout[]::new);
        return (int) Linker.nativeLinker()
                .downcallHandle(function, FunctionDescriptor.of(JAVA_INT, layouts))
                .invokeWithArguments(arguments);
    }
}
