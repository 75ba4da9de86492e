package org.offload4j.cuda;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.offload4j.spi.Releases;

/** Lets GPUs copy to each other directly, where they can. Without it the driver copies through the host. */
final class PeerAccess {
    private record Link(CudaDevice from, CudaDevice to) {}

    /** Whether we enabled it, and so are to disable it. Someone else may have been first, or it may be impossible. */
    private final Map<Link, Boolean> tried = new HashMap<>();

    synchronized void enable(CudaDevice from, CudaDevice to) {
        tried.computeIfAbsent(new Link(from, to), absent -> {
            BoundContext context = from.context();
            return context.driver.get(CudaFunction.cuDeviceCanAccessPeer, from.gpu.handle(), to.gpu.handle()) != 0
                    && context.status(CudaFunction.cuCtxEnablePeerAccess, to.context().handle, 0) == 0;
        });
    }

    /** In both directions, while both contexts still exist. */
    synchronized void disableAllOf(CudaDevice device, Releases releases) {
        for (Link link : List.copyOf(tried.keySet())) {
            if ((link.from() == device || link.to() == device) && Boolean.TRUE.equals(tried.remove(link))) {
                releases.attempt(() -> link.from()
                        .context()
                        .release(CudaFunction.cuCtxDisablePeerAccess, link.to().context().handle));
            }
        }
    }
}
