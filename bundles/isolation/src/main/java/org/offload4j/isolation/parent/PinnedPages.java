package org.offload4j.isolation.parent;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.isolation.link.SharedMemory;

/** Pinned memory is the runtime's and outlives a reload, so it is shared memory that any later child can map too. */
final class PinnedPages {
    private static final Map<Long, SharedMemory> ALL = new ConcurrentHashMap<>();

    private PinnedPages() {}

    static MemorySegment allocate(long bytes, Arena arena) {
        SharedMemory pages = SharedMemory.create(bytes);
        ALL.put(pages.address(), pages);
        return pages.segment().reinterpret(arena, _ -> {
            ALL.remove(pages.address());
            pages.closeFile();
            pages.unmap();
        });
    }

    static SharedMemory of(MemorySegment pages) {
        SharedMemory shared = ALL.get(pages.address());
        if (shared == null) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "pinned memory from before the backend was isolated cannot be shared; stop and start it");
        }
        return shared;
    }
}
