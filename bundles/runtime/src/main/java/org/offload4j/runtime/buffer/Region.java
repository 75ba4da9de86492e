package org.offload4j.runtime.buffer;

import java.util.function.LongSupplier;
import org.offload4j.MemoryKind;

/** Device memory whose content a reload has to copy. Its address is asked for once with each driver. */
public record Region(MemoryKind kind, long bytes, LongSupplier address) {}
