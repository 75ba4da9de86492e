package org.offload4j.runtime.config;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.offload4j.HeapSettings;
import org.offload4j.internal.SettingSearch;
import org.offload4j.spi.Setting;

/**
 * What the user asks of the runtime.
 *
 * @param heap the heap that a device starts with
 * @param stackBytes the stack of each work-item, or 0 for the driver's choice
 * @param poolThreshold the largest buffer that is pooled
 * @param trace whether each call is logged
 * @param validation whether a kernel's arguments have to be of their parameters' types
 * @param checked whether buffers get guard zones, and launches are checked for stray writes
 * @param assertions whether kernels check their assertions
 * @param defaultDevice the device that {@code Offload.defaultDevice} returns
 * @param quotas how much each owner may hold on a device
 * @param allocationTraces whether a buffer remembers where it was allocated
 * @param drainTime how long a backend that stops waits for its work to end
 * @param kernelTimeout how long a kernel of an isolated backend may run, or zero
 * @param reloadMemory the most host memory that a reload may take
 */
public record Settings(
        HeapSettings heap,
        long stackBytes,
        long poolThreshold,
        boolean trace,
        boolean validation,
        boolean checked,
        boolean assertions,
        Optional<String> defaultDevice,
        Quotas quotas,
        boolean allocationTraces,
        Duration drainTime,
        Duration kernelTimeout,
        long reloadMemory) {
    private static final long DEFAULT_HEAP = 512L << 20;

    /** NVIDIA's limit, which is above AMD's. */
    private static final long LARGEST_STACK = 512 << 10;

    /** Under the five seconds after which SCR stops waiting for a deactivation. */
    private static final Duration DEFAULT_DRAIN = Duration.ofSeconds(3);

    // The bits of LIBOMPTARGET_DEVICE_RTL_DEBUG, as in LLVM. Its other bits mean nothing here.
    private static final long ASSERTIONS = 1;
    private static final long TRACK_ALLOCATIONS = 8;

    /** Where settings are looked up. */
    public interface Source {
        Optional<Setting> find(Option option);

        private <T> T read(Option option, Function<String, T> parser, T byDefault) {
            return find(option).map(setting -> setting.parse(parser)).orElse(byDefault);
        }
    }

    /** Throws for a bad value, naming it as the user did. */
    public static Settings from(Source source) {
        long debug = source.read(Option.DEVICE_DEBUG, Sizes::wholeNumber, 0L);
        HeapSettings.Allocator allocator =
                source.read(Option.HEAP_ALLOCATOR, Settings::allocator, HeapSettings.Allocator.BUMP);
        LongFunction<HeapSettings> heap = bytes -> new HeapSettings(bytes, allocator, (debug & TRACK_ALLOCATIONS) != 0);
        return new Settings(
                source.read(Option.HEAP_SIZE, text -> heap.apply(Sizes.bytes(text)), heap.apply(DEFAULT_HEAP)),
                source.read(Option.STACK_SIZE, Settings::stackBytes, 0L),
                source.read(Option.POOL_THRESHOLD, Sizes::bytes, Long.MAX_VALUE),
                source.read(Option.TRACE, SettingSearch::flag, false),
                !source.read(Option.DISABLE_VALIDATION, SettingSearch::flag, false),
                source.read(Option.CHECK, SettingSearch::flag, false),
                (debug & ASSERTIONS) != 0,
                source.read(Option.DEFAULT_DEVICE, Optional::of, Optional.empty()),
                source.read(Option.QUOTA, Quotas::parse, Quotas.NONE),
                source.read(Option.ALLOCATION_TRACES, SettingSearch::flag, false),
                source.read(Option.DRAIN_MILLIS, Settings::drainTime, DEFAULT_DRAIN),
                source.read(Option.KERNEL_TIMEOUT, Settings::seconds, Duration.ZERO),
                source.read(Option.RELOAD_MEMORY, Sizes::bytes, Long.MAX_VALUE));
    }

    private static HeapSettings.Allocator allocator(String text) {
        return Stream.of(HeapSettings.Allocator.values())
                .filter(allocator -> allocator.name().equalsIgnoreCase(text))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected bump or reusing"));
    }

    private static long stackBytes(String text) {
        long bytes = Sizes.bytes(text);
        if (bytes > LARGEST_STACK) {
            throw new IllegalArgumentException("a work-item's stack can have at most 512 KiB");
        }
        return bytes;
    }

    private static Duration seconds(String text) {
        String number = text.replaceFirst("(?i) ?s$", "");
        if (!number.matches("\\d{1,9}([.]\\d{1,3})?")) {
            throw new IllegalArgumentException("expected seconds, such as 2 or 0.5, or 0 for no limit");
        }
        return Duration.parse("PT" + number + "S");
    }

    private static Duration drainTime(String text) {
        long millis = Sizes.wholeNumber(text);
        if (millis < 100 || millis > 4500) {
            throw new IllegalArgumentException("expected 100 to 4500, since SCR waits for only five seconds");
        }
        return Duration.ofMillis(millis);
    }
}
