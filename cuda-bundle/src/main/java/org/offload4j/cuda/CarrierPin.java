package org.offload4j.cuda;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.function.IntSupplier;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.spi.NativeFunction;

/**
 * Keeps a virtual thread on its OS thread from a push to its pop. Even code that never blocks can be unmounted, when the
 * JDK links something under a lock, but not while it has a native frame. So the work is called through a native stub.
 */
final class CarrierPin implements AutoCloseable {
    private static final ScopedValue<Runnable> WORK = ScopedValue.newInstance();

    @SuppressWarnings("MustBeClosedChecker")
    private final Arena arena = Arena.ofShared();

    private final NativeFunction stub;

    CarrierPin() {
        try {
            MethodHandle target =
                    MethodHandles.lookup().findStatic(CarrierPin.class, "runWork", MethodType.methodType(void.class));
            stub = new NativeFunction(
                    "pin",
                    "",
                    Linker.nativeLinker()
                            .upcallStub(target, FunctionDescriptor.ofVoid(), arena)
                            .address());
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    int call(IntSupplier work) {
        // It catches whatever is thrown, which must not leave an upcall.
        FutureTask<Integer> task = new FutureTask<>(work::getAsInt);
        ScopedValue.where(WORK, task).run(stub::call);
        if (task.state() == Future.State.FAILED) {
            throw new OffloadException(
                    ErrorCode.BACKEND_FAILURE, "a driver call failed: " + task.exceptionNow(), task.exceptionNow());
        }
        return task.resultNow();
    }

    @SuppressWarnings("UnusedMethod")
    private static void runWork() {
        try {
            WORK.get().run();
        } catch (Throwable ignored) {
            // Even the look-up can run out of memory, and a throw would end the JVM. The caller finds its task undone.
        }
    }

    /** Frees the stub, which would otherwise keep this bundle's classes alive. */
    @Override
    public void close() {
        arena.close();
    }
}
