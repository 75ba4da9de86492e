package org.offload4j.spi;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A vendor's driver library. It stays mapped for the life of the process, because none of them survives being unloaded.
 *
 * <p>Drivers install handlers for signals that the JVM needs: after one of them, {@code 7 / 0} in Java gives 7. So the
 * JVM's handlers are put back after loading, and a backend has {@link #guarded} do the same around any call that might
 * install more.
 */
public final class NativeLibrary {
    /** Why a library cannot be used again, by its name. This class outlives the backends' bundles, as the libraries do. */
    private static final Map<String, String> POISONED = new ConcurrentHashMap<>();

    private static final Map<String, Long> PERMANENT = new ConcurrentHashMap<>();

    private static final int RTLD_LAZY = 1;
    private static final NativeFunction DLOPEN = NativeFunction.ofLibc("dlopen", "li");
    private static final NativeFunction DLERROR = NativeFunction.ofLibc("dlerror", "");
    private static final NativeFunction FEGETMODE = NativeFunction.ofLibc("fegetmode", "l");
    private static final NativeFunction FESETMODE = NativeFunction.ofLibc("fesetmode", "l");

    private final String name;
    private final SymbolLookup symbols;

    private NativeLibrary(String name, SymbolLookup symbols) {
        this.name = name;
        this.symbols = symbols;
    }

    /**
     * Loads the library that a backend's {@linkplain Setting#ofBackend setting} {@code library} names. Without that, it tries the
     * loader's path and then some folders.
     *
     * @param file its versioned file name
     * @param source what the user would have to install
     * @throws BackendUnavailableException if there is none, or it has been {@linkplain #ruin ruined}
     */
    public static NativeLibrary load(String backend, String file, List<String> folders, String source)
            throws BackendUnavailableException {
        Optional<Setting> chosen = Setting.ofBackend(backend, "library");
        List<String> candidates = chosen.map(setting -> List.of(setting.text()))
                .orElseGet(() -> Stream.concat(Stream.of(file), folders.stream().map(folder -> folder + "/" + file))
                        .toList());
        for (String candidate : candidates) {
            String cause = POISONED.get(candidate);
            if (cause != null) {
                throw new BackendUnavailableException(cause);
            }
            try {
                return new NativeLibrary(
                        candidate, guarded(() -> SymbolLookup.libraryLookup(candidate, Arena.global())));
            } catch (IllegalArgumentException e) {
                // The loader's text may be in any language. It starts with a bare name if it found no such file.
                String reason = loadFailure(candidate).orElse("");
                if (candidate.contains("/") ? Files.exists(Path.of(candidate)) : !reason.startsWith(candidate + ":")) {
                    throw new BackendUnavailableException(
                            candidate + " cannot be loaded: " + reason.replace(candidate + ": ", ""));
                }
            }
        }
        throw new BackendUnavailableException(
                chosen.isPresent()
                        ? chosen.get().text() + ", which " + chosen.get().source() + " names, was not found"
                        : file + " was not found; it comes with " + source);
    }

    /** The loader's reason for not loading a library, by its path or its name. If there is none, it is now loaded. */
    public static Optional<String> loadFailure(String library) {
        return guarded(() -> {
            try (Arena arena = Arena.ofConfined()) {
                return DLOPEN.call(arena.allocateFrom(library).address(), RTLD_LAZY) != 0
                        ? Optional.empty()
                        : Optional.of(NativeFunction.string(DLERROR.call()));
            }
        });
    }

    /**
     * Runs driver calls. Then it gives the JVM back any of its signals that they have taken, and the thread its
     * floating-point mode.
     */
    public static <T> T guarded(Supplier<T> calls) {
        SignalHandlers.enter();
        try (Arena arena = Arena.ofConfined()) {
            long[] mode = {arena.allocate(ValueLayout.JAVA_LONG).address()};
            FEGETMODE.call(mode);
            try {
                return calls.get();
            } finally {
                FESETMODE.call(mode);
            }
        } finally {
            SignalHandlers.leave();
        }
    }

    /**
     * Finds a function.
     *
     * @param parameters as for {@link NativeFunction}
     * @throws BackendUnavailableException if the library lacks it
     */
    public NativeFunction function(String symbol, String parameters) throws BackendUnavailableException {
        MemorySegment address = symbols.find(symbol)
                .orElseThrow(() -> new BackendUnavailableException(name + " is too old: it lacks " + symbol));
        return new NativeFunction(symbol, parameters, address.address());
    }

    /** Finds the functions that an enum's constants are named after, and returns them by ordinal. */
    public <E extends Enum<E>> NativeFunction[] functions(E[] all, Function<E, String> parameters)
            throws BackendUnavailableException {
        NativeFunction[] found = new NativeFunction[all.length];
        for (int i = 0; i < all.length; i++) {
            found[i] = function(all[i].name(), parameters.apply(all[i]));
        }
        return found;
    }

    /** The address of something that the library keeps for good, such as a callback. It is made once in a process. */
    public long permanent(String what, LongSupplier make) {
        return PERMANENT.computeIfAbsent(name + ": " + what, absent -> make.getAsLong());
    }

    /** Notes that the driver cannot work again in this process, whatever is reloaded, and returns the first cause. */
    public String ruin(String cause) {
        return POISONED.computeIfAbsent(name, absent -> cause);
    }

    /** The first cause that was given to {@link #ruin}. */
    public Optional<String> ruined() {
        return Optional.ofNullable(POISONED.get(name));
    }
}
