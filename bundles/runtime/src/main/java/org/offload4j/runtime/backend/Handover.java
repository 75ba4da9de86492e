package org.offload4j.runtime.backend;

import org.offload4j.internal.Lease;

/** A reload, as its backend sees it: something that takes the old plugin's stop and the new plugin's start. */
public interface Handover {
    /** What it is doing, for users. */
    String activity();

    /** On the thread that deactivates the memory manager. Returns false if that was not expected. */
    boolean takeOldDriver();

    /** On the thread that activates a memory manager. Returns false if none is expected. */
    boolean takeNewDriver(Lease lease);

    /** The backend is leaving, so the reload has to end. */
    void cancel();
}
