package org.offload4j.runtime.core;

/** What a buffer is a range of. */
sealed interface Storage permits Allocation, GlobalVariable {
    /** Where it starts. A reload changes this, so it holds only inside the gate or after {@link #keepInPlace}. */
    long address();

    /** What queued work has to keep alive. */
    Resource resource();

    boolean isClosed();

    /** Whether a forced reload has closed it. */
    boolean isRevoked();

    void keepInPlace();
}
