package org.offload4j.amdgpu;

import org.jspecify.annotations.Nullable;
import org.offload4j.Grid;
import org.offload4j.spi.ArgumentLayout;

/** Builds a queue's launches. Most of a packet and an argument block stays as it is while the kernel and grid do. */
final class Dispatches {
    private final long hardwareQueue;
    private final long[] block = new long[ArgumentLayout.LARGEST / Long.BYTES];
    private final long[] packet = new long[Hsa.PACKET_BYTES / Long.BYTES];
    private @Nullable AmdgpuKernel lastKernel;
    private @Nullable Grid lastGrid;

    Dispatches(long hardwareQueue) {
        this.hardwareQueue = hardwareQueue;
    }

    /** Fills the step's argument block, and returns the packet, which is valid until the next call. */
    @SuppressWarnings("ReferenceEquality") // The runtime hands over the same grid again, and a miss only costs time.
    long[] prepare(AmdgpuKernel kernel, Grid grid, long[] arguments, long printBuffer, Step step) {
        if (kernel != lastKernel || grid != lastGrid) {
            kernel.writeHidden(block, grid, hardwareQueue, printBuffer);
            Packets.setDispatch(packet, kernel, grid);
            lastKernel = kernel;
            lastGrid = grid;
        }
        kernel.writeExplicit(block, arguments);
        Words.copy(block, kernel.words, step.block);
        Packets.setStep(packet, step);
        return packet;
    }
}
