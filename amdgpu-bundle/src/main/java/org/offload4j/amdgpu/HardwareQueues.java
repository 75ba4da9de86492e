package org.offload4j.amdgpu;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceLostException;
import org.offload4j.spi.NativeLibrary;
import org.offload4j.spi.Releases;

/** A device's few hardware queues, which any number of user queues share. More would only compete for the GPU's few slots. */
final class HardwareQueues {
    private static final int MOST = 4;

    private final HsaRuntime hsa;
    private final Gpu gpu;
    private final Map<HardwareQueue, Integer> users = new LinkedHashMap<>();

    /** The status of a bad packet or a trap, which has suspended a queue. */
    private final AtomicInteger error = new AtomicInteger();

    private @Nullable Arena stubs;
    private long onError;

    HardwareQueues(HsaRuntime hsa, Gpu gpu) {
        this.hsa = hsa;
        this.gpu = gpu;
    }

    /** The one with the fewest users, or a new one rather than share. */
    synchronized HardwareQueue acquire() {
        checkHealthy();
        HardwareQueue chosen = users.entrySet().stream()
                .min(Map.Entry.comparingByValue())
                .filter(least -> least.getValue() == 0 || users.size() == MOST)
                .map(Map.Entry::getKey)
                .orElseGet(() -> NativeLibrary.guarded(() -> new HardwareQueue(hsa, gpu, errorCallback())));
        users.merge(chosen, 1, Integer::sum);
        return chosen;
    }

    synchronized void release(HardwareQueue queue) {
        users.merge(queue, -1, Integer::sum);
    }

    /**
     * Without a callback an error aborts the process. This one only stores the status, and is made of the JDK's classes,
     * so that it keeps none of ours alive if its queues have to be left behind.
     */
    @SuppressWarnings("MustBeClosedChecker")
    private long errorCallback() {
        if (stubs == null) {
            try {
                MethodHandle store = MethodHandles.publicLookup()
                        .findVirtual(AtomicInteger.class, "set", MethodType.methodType(void.class, int.class))
                        .bindTo(error);
                stubs = Arena.ofShared();
                onError = Linker.nativeLinker()
                        .upcallStub(
                                MethodHandles.dropArguments(store, 1, long.class, long.class),
                                FunctionDescriptor.ofVoid(JAVA_INT, JAVA_LONG, JAVA_LONG),
                                stubs)
                        .address();
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }
        return onError;
    }

    boolean hasError() {
        return error.get() != 0;
    }

    void checkHealthy() {
        hsa.checkNoFault();
        if (hasError()) {
            throw new DeviceLostException("a queue stopped with " + hsa.describe(error.get())
                    + "; restarting the backend recovers the device");
        }
    }

    synchronized void destroy(Releases releases) {
        users.keySet().forEach(queue -> releases.attempt(queue::destroy));
        users.clear();
        if (stubs != null && !hsa.hasFault()) {
            stubs.close();
            stubs = null;
        }
    }
}
