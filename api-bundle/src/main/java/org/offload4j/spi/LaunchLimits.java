package org.offload4j.spi;

import java.util.Optional;
import org.offload4j.Grid;

/**
 * The largest launch that a device can make of a kernel.
 *
 * @param blockSize work-items in a block
 * @param blockDepth a block's work-items in the third dimension
 * @param blocksX blocks in the first dimension
 * @param blocksYZ blocks in each of the other two
 * @param items work-items in any one dimension
 * @param sharedBytes a block's dynamic shared memory
 * @param onlyBlock the one shape of block that the kernel was compiled for, if it was
 */
public record LaunchLimits(
        int blockSize,
        int blockDepth,
        long blocksX,
        long blocksYZ,
        long items,
        int sharedBytes,
        Optional<Grid> onlyBlock) {
    /** For a kernel that takes any block. */
    public LaunchLimits(int blockSize, int blockDepth, long blocksX, long blocksYZ, long items, int sharedBytes) {
        this(blockSize, blockDepth, blocksX, blocksYZ, items, sharedBytes, Optional.empty());
    }
}
