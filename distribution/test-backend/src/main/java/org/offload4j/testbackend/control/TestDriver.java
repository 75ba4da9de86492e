package org.offload4j.testbackend.control;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.DriverQueue;
import org.offload4j.spi.Plugin;

/**
 * A test's view of the test backend, and its hold on it. There is one for the JVM, which outlives the bundle.
 *
 * <p>A call is named by its SPI type and method, such as {@code DeviceDriver.allocate} or {@code Plugin.deinit}. It is
 * recorded, goes through the interceptors, is checked against the SPI's contract and then reaches a host device.
 *
 * {@snippet :
 * TestDriver.reset();
 * offload.backends().install(testBackendJar);
 * try (var _ = TestDriver.intercept("DriverQueue.fill", call -> false)) {
 *     queue.fill(buffer, 1);
 * }
 * assertThat(TestDriver.violations()).isEmpty();
 * }
 */
public final class TestDriver {
    /** These are counted and not recorded. How often they come depends on timing, or on what users ask. */
    private static final Pattern UNRECORDED = Pattern.compile("DriverQueue[.](poll|wake)|Plugin[.](?!init|deinit).*");

    private static final Set<String> NAMES = Stream.of(
                    Plugin.class, DeviceDriver.class, DriverQueue.class, DriverProgram.class, DriverKernel.class)
            .flatMap(type -> Arrays.stream(type.getDeclaredMethods()))
            .filter(method -> !method.isSynthetic() && !Modifier.isStatic(method.getModifiers()))
            .map(Part::nameOf)
            .collect(Collectors.toUnmodifiableSet());

    private static final List<RecordedCall> calls = new ArrayList<>();
    private static final Map<String, Long> counts = new HashMap<>();
    private static final Map<String, List<Interceptor>> interceptors = new HashMap<>();
    private static final List<String> violations = new ArrayList<>();

    /** An interceptor's place, which closing gives up. */
    public interface Interception extends AutoCloseable {
        @Override
        void close();
    }

    private TestDriver() {}

    /** The name of every method that a backend can implement. */
    public static Set<String> spiCalls() {
        return NAMES;
    }

    /** Forgets the calls, the violations and the interceptors. A running plugin still knows what is live. */
    public static synchronized void reset() {
        calls.clear();
        counts.clear();
        interceptors.clear();
        violations.clear();
    }

    /** Forgets the record of calls alone, which a long run would fill the heap with. */
    public static synchronized void forgetCalls() {
        calls.clear();
    }

    /** The calls in the order of their arrival, whatever became of them, without polls and a plugin's queries. */
    public static synchronized List<RecordedCall> calls() {
        return List.copyOf(calls);
    }

    /** The names of the {@link #calls}. */
    public static List<String> names() {
        return calls().stream().map(RecordedCall::name).toList();
    }

    /** How many calls of a name have arrived. */
    public static synchronized long count(String name) {
        return counts.getOrDefault(known(name), 0L);
    }

    /**
     * Every breach of the SPI's contract by the caller. Such a call is not passed on, and throws unless it is a deinit
     * that finds something still live.
     */
    public static synchronized List<String> violations() {
        return List.copyOf(violations);
    }

    /** Puts an interceptor in front of those that a name already has. */
    public static synchronized Interception intercept(String name, Interceptor interceptor) {
        List<Interceptor> chain = interceptors.computeIfAbsent(known(name), absent -> new ArrayList<>());
        chain.addFirst(interceptor);
        return () -> {
            synchronized (TestDriver.class) {
                chain.remove(interceptor);
            }
        };
    }

    /** Makes every call of a name throw, with no effect. */
    public static Interception fail(String name, RuntimeException failure) {
        return intercept(name, call -> {
            throw failure;
        });
    }

    /** Declines an optional operation. */
    public static Interception decline(String name) {
        return intercept(name, call -> false);
    }

    /** Makes the plugin find no driver when it next starts. */
    public static Interception makeUnavailable(String reason) {
        return intercept("Plugin.init", call -> {
            throw new BackendUnavailableException(reason);
        });
    }

    /** Gives the devices a memory size, which they enforce, and capabilities when the plugin next starts. */
    public static Interception limitDevices(long memoryBytes, Set<Capability> capabilities) {
        return intercept("DeviceDriver.info", call -> {
            DeviceInfo info = (DeviceInfo) requireNonNull(call.proceed());
            return new DeviceInfo(
                    info.name(),
                    info.identity(),
                    info.type(),
                    info.architecture(),
                    info.computeUnits(),
                    memoryBytes,
                    capabilities);
        });
    }

    /**
     * For the bundle, which has another copy of this package and so can use only the JDK's and the SPI's types.
     *
     * @param init makes the real devices
     * @return the devices to offer, and the plugin's deinit
     */
    public static Map.Entry<List<DeviceDriver>, Runnable> startPlugin(String version, Callable<List<DeviceDriver>> init)
            throws Exception {
        PluginPart plugin = new PluginPart(version);
        return Map.entry(plugin.init(init), plugin::deinit);
    }

    /** For the bundle. Passes a query of the plugin, such as {@code Plugin.notes}, through the interceptors. */
    public static @Nullable Object queryPlugin(String version, String name, Object answer) throws Exception {
        return new PluginPart(version)
                .arrive(known(name), "test", new Object[0], last -> answer)
                .proceed();
    }

    /** Notes a call, and returns the interceptors that it has to pass. */
    static synchronized List<Interceptor> arrive(RecordedCall call) {
        counts.merge(call.name(), 1L, Long::sum);
        if (!UNRECORDED.matcher(call.name()).matches()) {
            calls.add(call);
        }
        return List.copyOf(interceptors.getOrDefault(call.name(), List.of()));
    }

    static synchronized void addViolation(String violation) {
        violations.add(violation);
    }

    private static String known(String name) {
        if (!NAMES.contains(name)) {
            throw new IllegalArgumentException("the SPI has no call named " + name);
        }
        return name;
    }
}
