package org.offload4j.testbackend.control;

import org.jspecify.annotations.Nullable;

/** Stands in for an SPI method, on the caller's thread and under none of the test backend's locks. */
public interface Interceptor {
    /**
     * Returns the method's result, or null if it has none. An operation that is accepted without {@link Call#proceed}
     * does nothing, but still takes its number on the queue.
     */
    @Nullable
    Object intercept(Call call) throws Exception;
}
