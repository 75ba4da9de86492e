package org.offload4j.ve;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceLostException;
import org.offload4j.OffloadException;
import org.offload4j.spi.NativeLibrary;

/**
 * A process on a card, and its main context. There is no other, because several would rule out OpenMP on the card.
 *
 * <p>The process dies with the OS thread that created it, so a thread of its own creates it, waits, and destroys it.
 */
final class VeProcess {
    /** The library has no lock for creating and destroying. */
    private static final Object LIFECYCLE = new Object();

    private record Handles(long process, long context) {}

    final Veo veo;
    final long handle;
    final long context;

    private final Thread keeper;
    private volatile boolean closing;
    private volatile @Nullable String death;

    VeProcess(Veo veo, int node) {
        this.veo = veo;
        CompletableFuture<Optional<Handles>> created = new CompletableFuture<>();
        keeper = Thread.ofPlatform()
                .daemon()
                .name("offload4j-ve-keeper-" + node)
                .inheritInheritableThreadLocals(false)
                .unstarted(() -> keep(node, created));
        keeper.setContextClassLoader(ClassLoader.getSystemClassLoader());
        keeper.start();
        try {
            Handles handles = created.join().orElseThrow(() -> Veo.failure("no process could be started on the card"));
            handle = handles.process();
            context = handles.context();
        } catch (Throwable e) {
            close();
            throw e;
        }
    }

    private void keep(int node, CompletableFuture<Optional<Handles>> created) {
        Optional<Handles> handles = Optional.empty();
        try {
            handles = NativeLibrary.guarded(() -> create(veo, node));
        } finally {
            created.complete(handles);
        }
        if (handles.isPresent()) {
            // Parking needs no memory, so a full Java heap cannot end this thread, and the process with it.
            while (!closing) {
                Thread.interrupted();
                LockSupport.park();
            }
            destroy(veo, handles.get());
        }
    }

    private static Optional<Handles> create(Veo veo, int node) {
        synchronized (LIFECYCLE) {
            long process = veo.call(VeoFunction.veo_proc_create, node);
            long context = process == 0 ? 0 : veo.call(VeoFunction.veo_context_open, process);
            if (context != 0) {
                veo.host.watch(context);
            } else if (process != 0) {
                veo.call(VeoFunction.veo_proc_destroy, process);
            }
            return context == 0 ? Optional.empty() : Optional.of(new Handles(process, context));
        }
    }

    private static void destroy(Veo veo, Handles handles) {
        synchronized (LIFECYCLE) {
            veo.host.forget(handles.context());
            veo.call(VeoFunction.veo_context_close, handles.context());
            veo.call(VeoFunction.veo_proc_destroy, handles.process());
        }
    }

    void close() {
        closing = true;
        LockSupport.unpark(keeper);
        while (keeper.isAlive()) {
            LockSupport.parkNanos(100_000);
        }
    }

    /** Notes the first cause. */
    synchronized void died(String cause) {
        if (death == null) {
            death = cause + "; restarting the backend recovers the card";
        }
    }

    /** Nothing may be asked of a process that has died. Its memory and libraries have gone with it. */
    void checkAlive() {
        String cause = death;
        if (cause != null) {
            throw new DeviceLostException(cause);
        }
    }

    /** For a call that has failed, which looks the same whether or not the process has died. */
    void lookForDeath() {
        if (death == null && (int) veo.call(VeoFunction.veo_get_context_state, context) == Veo.VEO_STATE_EXIT) {
            died("the process on the card has ended");
        }
    }

    /** What to throw for a call that has failed. */
    OffloadException failure(OffloadException ifAlive) {
        lookForDeath();
        checkAlive();
        return ifAlive;
    }
}
