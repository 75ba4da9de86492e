package org.offload4j.runtime.config;

import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.HeapSettings;
import org.offload4j.OffloadException;

/**
 * What the environment asks of the runtime.
 *
 * @param heap the heap that a device starts with
 * @param assertions whether kernels check their assertions
 * @param defaultDevice the device for those who do not choose one
 */
public record Settings(HeapSettings heap, boolean assertions, Optional<String> defaultDevice) {
    private static final long USUAL_HEAP = 512L << 20;

    // The bits of LIBOMPTARGET_DEVICE_RTL_DEBUG, as in LLVM. Its other bits mean nothing here.
    private static final long ASSERTIONS = 1;
    private static final long TRACK_ALLOCATIONS = 8;

    /** Throws for a bad value, naming its variable. */
    public static Settings from(Map<String, String> environment) {
        long debug = read(environment, "LIBOMPTARGET_DEVICE_RTL_DEBUG", Sizes::wholeNumber, 0L);
        HeapSettings.Allocator allocator =
                read(environment, "OFFLOAD_HEAP_ALLOCATOR", Settings::allocator, HeapSettings.Allocator.BUMP);
        LongFunction<HeapSettings> heap = bytes -> new HeapSettings(bytes, allocator, (debug & TRACK_ALLOCATIONS) != 0);
        return new Settings(
                read(
                        environment,
                        "LIBOMPTARGET_HEAP_SIZE",
                        text -> heap.apply(Sizes.bytes(text)),
                        heap.apply(USUAL_HEAP)),
                (debug & ASSERTIONS) != 0,
                read(environment, "OFFLOAD_DEFAULT_DEVICE", Optional::of, Optional.empty()));
    }

    private static HeapSettings.Allocator allocator(String text) {
        return Stream.of(HeapSettings.Allocator.values())
                .filter(allocator -> allocator.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected bump or reusing"));
    }

    private static <T> T read(Map<String, String> environment, String name, Function<String, T> parse, T usual) {
        String text = environment.getOrDefault(name, "").strip();
        try {
            return text.isEmpty() ? usual : parse.apply(text);
        } catch (IllegalArgumentException | OffloadException e) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, "bad " + name + " '" + text + "': " + e.getMessage());
        }
    }
}
