package org.offload4j.runtime.trace;

import org.offload4j.Grid;
import org.offload4j.MemoryKind;

/** What a call does on a device, for those who count rather than read. */
public sealed interface Effect {
    Effect NONE = new None();

    record None() implements Effect {}

    record Launched(String device, String kernel, Grid grid) implements Effect {}

    /** An upload, download, copy or fill, as the call's name tells. */
    record Copied(String device, long bytes) implements Effect {}

    record Allocated(String device, String owner, MemoryKind kind, long bytes) implements Effect {}

    record Freed(String device, String owner, MemoryKind kind, long bytes) implements Effect {}
}
