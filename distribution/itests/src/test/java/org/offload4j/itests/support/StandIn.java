package org.offload4j.itests.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.offload4j.spi.NativeFunction;

/** A copy of a stand-in driver with a state of its own, which a backend finds until this is closed. See stand_in.h. */
public final class StandIn implements AutoCloseable {
    private final String property;
    private final SymbolLookup symbols;
    private final Path copy;
    private final Arena strings = Arena.ofAuto();
    private boolean leaksAllowed;

    public StandIn(Vendor vendor) throws IOException {
        copy = Files.copy(
                vendor.library(), Files.createTempFile("stand-in", ".so"), StandardCopyOption.REPLACE_EXISTING);
        symbols = SymbolLookup.libraryLookup(copy, Arena.global());
        property = "offload4j." + vendor.backend() + ".library";
        System.setProperty(property, copy.toString());
    }

    /** Calls any of its functions, with longs and strings. */
    public long call(String function, Object... arguments) {
        long[] values = Stream.of(arguments)
                .mapToLong(value -> value instanceof String text
                        ? strings.allocateFrom(text).address()
                        : ((Number) value).longValue())
                .toArray();
        return new NativeFunction(
                        function,
                        "l".repeat(values.length),
                        symbols.findOrThrow(function).address())
                .call(values);
    }

    public void set(String option, long value) {
        call("stand_in_set", option, value);
    }

    public long get(String reading) {
        return call("stand_in_get", reading, -1);
    }

    public long calls() {
        return call("stand_in_calls", 0);
    }

    public long calls(String function) {
        return call("stand_in_calls", function);
    }

    /** The functions that have been called, in the order of their first calls. */
    public List<String> functions() {
        return IntStream.iterate(0, index -> index + 1)
                .mapToObj(index -> NativeFunction.string(call("stand_in_function", index)))
                .takeWhile(name -> !name.isEmpty())
                .toList();
    }

    public void failNext(String function, int code) {
        failCall(function, 1, code);
    }

    public void failCall(String function, long nth, int code) {
        call("stand_in_fail", function, nth, code);
    }

    public void failCall(long nth, int code) {
        call("stand_in_fail", 0, nth, code);
    }

    /** The function that was made to fail, or nothing. */
    public String failed() {
        return NativeFunction.string(call("stand_in_failed"));
    }

    public void allowLeaks() {
        leaksAllowed = true;
    }

    public void assertClean(String when) {
        assertThat(NativeFunction.string(call("stand_in_take_violations")))
                .as("violations %s", when)
                .isEmpty();
        assertThat(leaksAllowed ? 0 : call("stand_in_live"))
                .as("objects that are live %s", when)
                .isZero();
    }

    @Override
    public void close() throws IOException {
        System.clearProperty(property);
        Files.delete(copy);
        assertClean("at the end");
    }
}
