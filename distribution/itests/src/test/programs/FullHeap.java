import static java.lang.foreign.ValueLayout.JAVA_INT;

import org.offload4j.*;

/** Every kind of host operation runs for its first time, and then for its second, while the Java heap has no room at all. */
static final String KERNELS = """
        #include <offload.h>
        #include <unistd.h>
        OFFLOAD_KERNEL(hold, const volatile int *flags) { while (!flags[0]) usleep(200); }
        OFFLOAD_KERNEL(add, int n, int *x) { OFFLOAD_FOR(i, 4) { usleep(20); x[i] += n; } }
        OFFLOAD_KERNEL(report, volatile int *flags) { flags[1] = 1; }
        """;

volatile Object ballast;

void main() {
    try (var offload = Offload.open()) {
        var device = offload.device("host");
        var program = device.compile(KernelSource.text("k.c", KERNELS));
        IO.println(round(device, program));
        // The first round has asked for helpers, which could not start then.
        device.newQueue().run(program.kernel("add"), Grid.of(4), 0, device.allocate(int[].class, 4));
        IO.println(round(device, program));
        IO.println(bytesAllocatedByKernelThreads() + " bytes");
    }
}

/** This also finds an allocation that came before the heap was full. */
long bytesAllocatedByKernelThreads() {
    var threads = (com.sun.management.ThreadMXBean) java.lang.management.ManagementFactory.getThreadMXBean();
    return Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().matches("offload4j-host-(queue|helper)"))
            .mapToLong(thread -> threads.getThreadAllocatedBytes(thread.threadId()))
            .max()
            .orElseThrow();
}

String round(Device device, Program program) {
    var flags = device.allocate(int[].class, 2, MemoryKind.SHARED);
    var segment = flags.segment();
    for (int i = 0; i < 200; i++) {
        // This also links the two accesses, which must not allocate later.
        segment.setAtIndex(JAVA_INT, i % 2, 0 * segment.getAtIndex(JAVA_INT, 1));
    }
    var x = device.allocate(int[].class, 4);
    var y = device.allocate(int[].class, 4);
    var first = device.newQueue();
    var second = device.newTimedQueue();
    first.launch(program.kernel("hold"), Grid.of(1), flags);
    first.fill(x, 1000);
    for (int n = 1; n <= 200; n++) {
        first.launch(program.kernel("add"), Grid.of(4), n, x);
    }
    second.waitFor(first.mark());
    second.copy(x, y);
    second.launch(program.kernel("report"), Grid.of(1), flags);

    Thread.yield();
    long deadline = System.nanoTime() + 60_000_000_000L;
    fillHeap();
    segment.setAtIndex(JAVA_INT, 0, 1);
    while (segment.getAtIndex(JAVA_INT, 1) == 0 && System.nanoTime() < deadline) {
        Thread.yield();
    }
    int finishedMeanwhile = segment.getAtIndex(JAVA_INT, 1);
    ballast = null;
    return finishedMeanwhile + " " + Arrays.toString(second.download(y));
}

void fillHeap() {
    for (int length = 1 << 16; length > 0; ) {
        try {
            Object[] block = new Object[length];
            block[0] = ballast;
            ballast = block;
        } catch (OutOfMemoryError full) {
            length /= 16;
        }
    }
}
