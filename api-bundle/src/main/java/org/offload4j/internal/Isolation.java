package org.offload4j.internal;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.offload4j.spi.Plugin;
import org.osgi.annotation.versioning.ProviderType;
import org.osgi.framework.Bundle;

/** The service of the bundle that runs backends in child processes. */
@ProviderType
public interface Isolation {
    /** A plugin whose {@code init} starts a backend's bundle in a new process, and whose devices lead there. */
    Plugin proxy(String name, Bundle backend);

    /** What the devices of such a plugin can do beyond the SPI. All of them share one process. */
    @ProviderType
    interface Child {
        /**
         * Watches the process.
         *
         * @param kernelTimeout how long a kernel may run, or zero
         * @param listener is told once if the process ends before its plugin, and before any call fails for that. It must not block.
         */
        void supervise(Supplier<Duration> kernelTimeout, Consumer<String> listener);

        /** Ends the process. Its devices are lost when this returns. */
        void kill(String reason);

        /** Says that all is being given back. Until the next {@link #supervise}, a call that does not return ends the process. */
        void beginTeardown();

        /** Whether the process has ended. If the listener is being told of that, this waits for it. */
        boolean hasEnded();

        /** Whether a kernel has run to its end in this process. */
        boolean hasRunAKernel();

        /** Allocates whole pages that this process, or a later one, can register. They are freed with the arena. */
        MemorySegment allocatePages(long bytes, Arena arena);
    }
}
