package org.offload4j.spi;

/**
 * The largest launch that a device can make of a kernel.
 *
 * @param blockSize work-items in a block
 * @param blockDepth a block's work-items in the third dimension
 * @param blocksX blocks in the first dimension
 * @param blocksYZ blocks in each of the other two
 * @param items work-items in any one dimension
 * @param sharedBytes a block's dynamic shared memory
 */
public record LaunchLimits(int blockSize, int blockDepth, long blocksX, long blocksYZ, long items, int sharedBytes) {}
