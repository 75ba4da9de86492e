package org.offload4j;

/**
 * The work-items of a launch, in one to three dimensions.
 *
 * <p>An {@code OFFLOAD_KERNEL} runs on at most this many work-items. An {@code OFFLOAD_GRID_KERNEL} runs on exactly
 * these, in blocks of equal size, so its block must divide the grid in each dimension. If no block is given, the runtime
 * picks one that does, of up to 256 work-items. For a size that no good block divides, use {@link #covering(long, int)}.
 *
 * <p>A grid with a size of 0 is empty. Its launch is checked like any other, and runs nothing, not even the code outside the
 * kernel's loops. Its event is done when the work before it is.
 *
 * @param x work-items in the first dimension
 * @param y work-items in the second dimension
 * @param z work-items in the third dimension
 * @param blockX a block's work-items in the first dimension; all three are 0 if the runtime is to choose
 * @param blockY a block's work-items in the second dimension
 * @param blockZ a block's work-items in the third dimension
 * @param sharedBytes each block's dynamic shared memory
 */
public record Grid(long x, long y, long z, int blockX, int blockY, int blockZ, int sharedBytes) {
    /** Throws {@link OffloadException} if a size is negative, or the number of work-items overflows. */
    public Grid {
        if (x < 0 || y < 0 || z < 0) {
            throw invalid("grid", x, y, z, "a size cannot be negative");
        }
        if (Math.multiplyHigh(x, y) != 0 || x * y < 0 || Math.multiplyHigh(x * y, z) != 0 || x * y * z < 0) {
            throw invalid("grid", x, y, z, "the number of work-items overflows a long");
        }
        if (sharedBytes < 0) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "shared memory cannot be negative: " + sharedBytes);
        }
        if ((blockX | blockY | blockZ) != 0) {
            checkBlock(blockX, blockY, blockZ);
        }
    }

    /** A grid of one dimension. */
    public static Grid of(long x) {
        return of(x, 1, 1);
    }

    /** A grid of two dimensions. */
    public static Grid of(long x, long y) {
        return of(x, y, 1);
    }

    /** A grid of three dimensions. */
    public static Grid of(long x, long y, long z) {
        return new Grid(x, y, z, 0, 0, 0, 0);
    }

    /**
     * The fewest whole blocks that cover {@code x} work-items: {@code covering(1000, 256)} has 1024. The kernel must
     * leave out the work-items beyond its data, as in {@code if (offload_global_id(0) < n)}.
     */
    public static Grid covering(long x, int blockX) {
        return covering(x, 1, 1, blockX, 1, 1);
    }

    /** The fewest whole blocks that cover two dimensions, as {@link #covering(long, int)} does one. */
    public static Grid covering(long x, long y, int blockX, int blockY) {
        return covering(x, y, 1, blockX, blockY, 1);
    }

    /** The fewest whole blocks that cover three dimensions, as {@link #covering(long, int)} does one. */
    public static Grid covering(long x, long y, long z, int blockX, int blockY, int blockZ) {
        Grid exact = of(x, y, z).withBlock(blockX, blockY, blockZ);
        try {
            return new Grid(roundUp(x, blockX), roundUp(y, blockY), roundUp(z, blockZ), blockX, blockY, blockZ, 0);
        } catch (ArithmeticException e) {
            throw invalid("grid", exact.x, exact.y, exact.z, "the number of work-items overflows a long");
        }
    }

    private static long roundUp(long size, int block) {
        return Math.multiplyExact(Math.ceilDiv(size, block), block);
    }

    /** This grid in blocks of one dimension. */
    public Grid withBlock(int x) {
        return withBlock(x, 1, 1);
    }

    /** This grid in blocks of two dimensions. */
    public Grid withBlock(int x, int y) {
        return withBlock(x, y, 1);
    }

    /** This grid in blocks of three dimensions. */
    public Grid withBlock(int x, int y, int z) {
        checkBlock(x, y, z);
        return new Grid(this.x, this.y, this.z, x, y, z, sharedBytes);
    }

    /** This grid with dynamic shared memory for each block, which a grid kernel gets from {@code offload_dynamic_shared}. */
    public Grid withSharedBytes(int bytes) {
        return new Grid(x, y, z, blockX, blockY, blockZ, bytes);
    }

    /** The number of work-items. */
    public long size() {
        return x * y * z;
    }

    @Override
    public String toString() {
        return x + "x" + y + "x" + z + (blockX == 0 ? "" : " in blocks of " + blockX + "x" + blockY + "x" + blockZ)
                + (sharedBytes == 0 ? "" : " with " + sharedBytes + " shared bytes");
    }

    private static void checkBlock(int x, int y, int z) {
        if (x < 1 || y < 1 || z < 1) {
            throw invalid("block", x, y, z, "every size must be at least 1");
        }
    }

    private static OffloadException invalid(String what, long x, long y, long z, String why) {
        return new OffloadException(
                ErrorCode.INVALID_ARGUMENT, "bad " + what + " " + x + "x" + y + "x" + z + ": " + why);
    }
}
