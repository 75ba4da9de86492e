package org.offload4j.itests.selftest;

import java.lang.foreign.Linker;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.offload4j.DeviceInfo;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.MemoryKind;
import org.offload4j.spi.LaunchLimits;
import org.offload4j.spi.NativeFunction;
import org.offload4j.testbackend.control.Interceptor;

/** Broken backends: at least one for each check, and for each operation of the SPI. */
final class Defects {
    private static final Interceptor SKIP = call -> null;
    private static final Interceptor PRETEND = call -> true;
    private static final Interceptor ENDS_EARLY = call -> call.arguments()[0];
    private static final Interceptor REFUSE = call -> {
        throw new IllegalStateException("the driver refuses");
    };

    private Defects() {}

    static List<Defect> all() {
        return Stream.of(ofDevices(), ofMemory(), ofTransfers(), ofLaunches(), ofOrder(), ofPrograms(), ofKernels())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Defect> ofDevices() {
        DeviceInfo nameless = new DeviceInfo("", "", DeviceInfo.Type.CPU, "x86_64", 1, 1 << 30, Set.of());
        return List.of(
                new Defect("device.info", "has no name", "DeviceDriver.info", call -> nameless),
                new Defect("device.start", "cannot start", "DeviceDriver.init", REFUSE),
                new Defect("device.start", "miscounts", "DeviceDriver.freeMemory", call -> OptionalLong.of(-1)),
                new Defect("threads.platform", "serves one thread", "DriverQueue.launch", onlyTheFirstThread()),
                new Defect(
                        "threads.virtual",
                        "loses its context",
                        "DriverQueue.launch",
                        call -> Thread.currentThread().isVirtual() ? null : call.proceed()));
    }

    private static List<Defect> ofMemory() {
        return List.of(
                new Defect("memory.device", "hands memory out twice", "DeviceDriver.allocate", remembering()),
                new Defect("memory.shared", "hands memory out twice", "DeviceDriver.allocate", remembering()),
                new Defect("memory.pinned", "cannot pin", "DeviceDriver.register", REFUSE),
                new Defect("memory.repin", "cannot unpin", "DeviceDriver.unregister", REFUSE),
                new Defect("memory.alignment", "misaligns", "DeviceDriver.allocate", call -> (long) call.proceed() + 8),
                new Defect("memory.device", "cannot say how it aligns", "DeviceDriver.alignsAllocations", REFUSE),
                new Defect("memory.wrapped", "cannot say what it reaches", "DeviceDriver.reaches", REFUSE),
                new Defect(
                        "memory.wrapped",
                        "cannot fill the caller's memory",
                        "DriverQueue.fill",
                        call -> call.arguments()[0] == MemoryKind.SHARED ? (Object) true : call.proceed()),
                new Defect("memory.trim", "frees nothing", "DeviceDriver.free", SKIP),
                new Defect("memory.reuse", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect(
                        "memory.exhaustion",
                        "does not say that it is full",
                        "DeviceDriver.allocate",
                        call -> ((long) call.arguments()[1] > 64 << 20 ? REFUSE.intercept(call) : call.proceed())),
                new Defect("leaks.driver", "frees nothing", "DeviceDriver.free", SKIP),
                new Defect("leaks.pools", "cannot free", "DeviceDriver.free", REFUSE));
    }

    private static List<Defect> ofTransfers() {
        Interceptor shortFill = changing(4, count -> count - 1);
        return List.of(
                new Defect("copy.types", "copies half", "DriverQueue.copy", changing(4, bytes -> bytes / 2)),
                new Defect(
                        "copy.shared",
                        "skips shared memory",
                        "DriverQueue.copy",
                        call -> call.arguments()[2] == MemoryKind.SHARED ? null : call.proceed()),
                new Defect("copy.segments", "writes nothing", "DriverQueue.writeNow", PRETEND),
                new Defect("copy.segments", "reads nothing", "DriverQueue.readNow", PRETEND),
                new Defect("copy.slices", "copies whole words", "DriverQueue.copy", changing(4, bytes -> bytes & -4)),
                new Defect("copy.large", "stops at 1 MiB", "DriverQueue.copy", changing(4, n -> Math.min(n, 1 << 20))),
                new Defect("copy.busy", "copies nothing", "DriverQueue.copy", SKIP),
                new Defect("copy.later", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect("fill.device", "stops short", "DriverQueue.fill", shortFill),
                new Defect("fill.pinned", "stops short", "DriverQueue.fill", shortFill),
                new Defect("fill.shared", "stops short", "DriverQueue.fill", shortFill),
                new Defect("fill.large", "counts in 16 bits", "DriverQueue.fill", changing(4, count -> count & 0xffff)),
                new Defect("peer.copy", "copies nothing", "DriverQueue.copyPeer", PRETEND));
    }

    private static List<Defect> ofLaunches() {
        LaunchLimits none = new LaunchLimits(1 << 30, 1 << 30, Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, 0);
        return List.of(
                new Defect("launch.scalars", "narrows a long", "DriverQueue.launch", argument(1, bits -> (int) bits)),
                new Defect("launch.arguments", "loses a late one", "DriverQueue.launch", argument(39, bits -> 0)),
                new Defect("launch.slices", "rounds a pointer", "DriverQueue.launch", argument(1, bits -> bits & -256)),
                new Defect("launch.pinned", "launches nothing", "DriverQueue.launch", SKIP),
                new Defect("launch.shared", "launches nothing", "DriverQueue.launch", SKIP),
                new Defect("launch.bound", "launches once", "DriverQueue.launch", after(1, SKIP)),
                new Defect("launch.run", "runs nothing", "DriverQueue.runNow", PRETEND),
                new Defect("grid.loops", "misses the last index", "DriverQueue.launch", argument(0, n -> n - 1)),
                new Defect(
                        "grid.default-blocks",
                        "has one dimension",
                        "DriverQueue.launch",
                        grid(given -> Grid.of(given.x()).withBlock(given.blockX()))),
                new Defect("grid.given-blocks", "ignores the block", "DriverQueue.launch", grid(g -> g.withBlock(1))),
                new Defect("grid.empty", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect("grid.limits", "has no limits", "DriverKernel.limits", call -> none));
    }

    private static List<Defect> ofOrder() {
        Interceptor micros = call -> (long) call.proceed() / 1000;
        return List.of(
                new Defect("queue.order", "loses fills", "DriverQueue.fill", PRETEND),
                new Defect("queue.native", "has a null handle", "DriverQueue.nativeHandle", call -> OptionalLong.of(0)),
                new Defect("queue.depth", "does not wrap", "DriverQueue.launch", after(DeviceQueue.DEPTH, SKIP)),
                new Defect("queue.finish", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect("queue.wait-for", "does not wait", "DriverQueue.waitFor", PRETEND),
                new Defect("peer.wait-for", "does not wait", "DriverQueue.waitFor", PRETEND),
                new Defect(
                        "queue.destroy",
                        "runs out of queues",
                        Map.of("DriverQueue.destroy", SKIP, "DeviceDriver.createQueue", after(100, REFUSE))),
                new Defect("event.await", "cannot mark", "DriverQueue.mark", REFUSE),
                new Defect("event.await", "cannot wake", "DriverQueue.wake", REFUSE),
                new Defect("event.poll", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect("event.timeout", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect("event.stage", "reports ends early", "DriverQueue.poll", ENDS_EARLY),
                new Defect("event.elapsed", "has the wrong unit", "DriverQueue.durationNanos", micros),
                new Defect("event.interval", "has the wrong unit", "DriverQueue.nanosBetween", micros));
    }

    private static List<Defect> ofPrograms() {
        Interceptor wrongKernel = call -> {
            call.arguments()[0] = "offload__kernel_nothing";
            return call.proceed();
        };
        return List.of(
                new Defect("program.kernels", "cannot load", "DeviceDriver.load", REFUSE),
                new Defect("program.kernels", "finds the wrong kernel", "DriverProgram.kernel", wrongKernel),
                new Defect("program.unload", "cannot unload", "DriverProgram.unload", REFUSE),
                new Defect("program.globals", "is one off", "DriverProgram.global", call -> (long) call.proceed() + 4),
                new Defect("program.separate", "shares globals", "DriverProgram.global", remembering()));
    }

    private static List<Defect> ofKernels() {
        String launch = "DriverQueue.launch";
        Interceptor oneShort = argument(0, n -> n - 1);
        Interceptor tinyBlocks = grid(given -> given.withBlock(1));
        Interceptor noCopyBack = call -> call.arguments()[2] == MemoryKind.PINNED ? null : call.proceed();
        return List.of(
                new Defect("kernel.partial-sums", "misses the last index", launch, oneShort),
                new Defect("kernel.atomics", "misses the last index", launch, oneShort),
                new Defect("kernel.shared-atomics", "misses the last index", launch, oneShort),
                new Defect("maths.functions", "misses the last index", launch, oneShort),
                new Defect("maths.doubles", "misses the last index", launch, oneShort),
                new Defect("kernel.atomics-long", "misses the last index", launch, oneShort),
                new Defect("kernel.atomics-double", "misses the last index", launch, oneShort),
                new Defect("language.types", "narrows a long long", launch, argument(0, key -> key & 0xffff)),
                new Defect("language.names", "changes an argument", launch, oneShort),
                new Defect("block.operations-double", "splits blocks", launch, tinyBlocks),
                new Defect("kernel.assertion", "loses the fault", "DriverQueue.copy", noCopyBack),
                new Defect("block.barriers", "splits blocks", launch, tinyBlocks),
                new Defect(
                        "block.dynamic-shared",
                        "has no shared memory",
                        "DriverKernel.limits",
                        call -> new LaunchLimits(1024, 64, 1 << 30, 1 << 30, 1 << 30, 0)),
                new Defect("block.partial-sums", "misses the last index", launch, oneShort),
                new Defect("block.operations", "splits blocks", launch, tinyBlocks),
                new Defect("kernel.halves", "misses the last index", launch, oneShort),
                new Defect("native.parameters", "launches nothing", launch, SKIP),
                new Defect("native.parameters", "cannot say what it takes", "DriverKernel.takesAggregates", REFUSE),
                new Defect(
                        "native.private-arrays",
                        "runs one block",
                        launch,
                        grid(given -> Grid.of(1).withBlock(1))),
                new Defect("native.float-mode", "lets an image change it", "DeviceDriver.load", roundingUpwards()),
                new Defect("heap.serial", "misses the last index", launch, oneShort),
                new Defect("heap.parallel", "narrows a size", launch, argument(1, size -> size & 0xffff)),
                new Defect("heap.exhaustion", "loses the fault", "DriverQueue.copy", noCopyBack),
                new Defect("heap.statistics", "misses the last index", launch, oneShort),
                new Defect("heap.reuse", "loses the fault", "DriverQueue.copy", noCopyBack));
    }

    private static Interceptor changing(int index, LongUnaryOperator change) {
        return call -> {
            call.arguments()[index] = change.applyAsLong((long) call.arguments()[index]);
            return call.proceed();
        };
    }

    private static Interceptor argument(int index, LongUnaryOperator change) {
        return call -> {
            long[] values = ((long[]) call.arguments()[2]).clone();
            if (index < values.length) {
                values[index] = change.applyAsLong(values[index]);
            }
            call.arguments()[2] = values;
            return call.proceed();
        };
    }

    private static Interceptor grid(UnaryOperator<Grid> change) {
        return call -> {
            call.arguments()[1] = change.apply((Grid) call.arguments()[1]);
            return call.proceed();
        };
    }

    private static Interceptor after(int goodCalls, Interceptor then) {
        AtomicInteger calls = new AtomicInteger();
        return call -> calls.incrementAndGet() > goodCalls ? then.intercept(call) : call.proceed();
    }

    /** Gives the same answer whenever the arguments are the same. */
    private static Interceptor remembering() {
        Map<List<Object>, Object> answers = new HashMap<>();
        return call -> {
            List<Object> question = List.of(call.arguments());
            if (!answers.containsKey(question)) {
                answers.put(question, call.proceed());
            }
            return answers.get(question);
        };
    }

    /** Only the check's own thread is changed, which ends with it. */
    private static Interceptor roundingUpwards() {
        long address =
                Linker.nativeLinker().defaultLookup().findOrThrow("fesetround").address();
        long upwards = System.getProperty("os.arch").equals("aarch64") ? 0x400000 : 0x800;
        return call -> {
            Object program = call.proceed();
            new NativeFunction("fesetround", "i", address).call(upwards);
            return program;
        };
    }

    private static Interceptor onlyTheFirstThread() {
        AtomicReference<Thread> first = new AtomicReference<>();
        return call -> {
            first.compareAndSet(null, Thread.currentThread());
            return first.get() == Thread.currentThread() ? call.proceed() : null;
        };
    }
}
