package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import org.offload4j.spi.NativeFunction;

/**
 * The C library's formatting and standard output, so that a GPU's kernel prints just what one on the host does. Each
 * character of a string here stands for a byte.
 */
final class Stdio {
    private static final int USUAL_BYTES = 128;

    /** A conversion is cut off here, so that a wild width cannot fill the Java heap. */
    private static final int MOST_BYTES = 8 << 20;

    private static final SymbolLookup LIBC = Linker.nativeLinker().defaultLookup();
    private static final MethodHandle FORMAT_WORD = snprintf(JAVA_LONG);
    private static final MethodHandle FORMAT_REAL = snprintf(JAVA_DOUBLE);
    private static final NativeFunction FWRITE = function("fwrite", "llll");
    private static final NativeFunction FFLUSH = function("fflush", "l");
    private static final MemorySegment STDOUT = LIBC.findOrThrow("stdout").reinterpret(Long.BYTES);

    private Stdio() {}

    static String format(String conversion, long value) {
        return format(FORMAT_WORD, conversion, value);
    }

    static String format(String conversion, double value) {
        return format(FORMAT_REAL, conversion, value);
    }

    static String format(String conversion, String value) {
        try (Arena arena = Arena.ofConfined()) {
            return format(conversion, arena.allocateFrom(value, ISO_8859_1).address());
        }
    }

    private static String format(MethodHandle snprintf, String conversion, Object value) {
        try (Arena arena = Arena.ofConfined()) {
            long format = arena.allocateFrom(conversion).address();
            for (int room = USUAL_BYTES; ; ) {
                MemorySegment out = arena.allocate(room + 1L);
                int length =
                        Math.clamp((int) snprintf.invoke(out.address(), out.byteSize(), format, value), 0, MOST_BYTES);
                if (length <= room) {
                    return new String(out.asSlice(0, length).toArray(JAVA_BYTE), ISO_8859_1);
                }
                room = length;
            }
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    /** One call's text is never mixed with another thread's. */
    static void write(String text) {
        try (Arena arena = Arena.ofConfined()) {
            FWRITE.call(arena.allocateFrom(text, ISO_8859_1).address(), 1, text.length(), STDOUT.get(JAVA_LONG, 0));
        }
    }

    static void flush() {
        FFLUSH.call(STDOUT.get(JAVA_LONG, 0));
    }

    private static MethodHandle snprintf(MemoryLayout value) {
        return Linker.nativeLinker()
                .downcallHandle(
                        LIBC.findOrThrow("snprintf"),
                        FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, value),
                        Linker.Option.firstVariadicArg(3));
    }

    private static NativeFunction function(String name, String parameters) {
        return new NativeFunction(name, parameters, LIBC.findOrThrow(name).address());
    }
}
