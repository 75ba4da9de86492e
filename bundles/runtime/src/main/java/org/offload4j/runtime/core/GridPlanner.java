package org.offload4j.runtime.core;

import org.offload4j.DeviceInfo;
import org.offload4j.Grid;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.spi.LaunchLimits;

/** Turns a user's grid into one that a device can launch a kernel on: within its limits, with a block that divides it. */
final class GridPlanner {
    private static final int USUAL_BLOCK = 256;
    /** Rows of a block that are one warp wide read memory well, and leave room for the other dimensions. */
    private static final int USUAL_ROW = 32;

    private final KernelSymbol kernel;
    private final LaunchLimits limits;
    private final int cpuCores;

    GridPlanner(KernelSymbol kernel, LaunchLimits limits, DeviceInfo device) {
        this.kernel = kernel;
        this.limits = limits;
        cpuCores = device.type() == DeviceInfo.Type.GPU ? 1 : Math.max(1, device.computeUnits());
    }

    Grid plan(Grid asked) {
        Grid grid = limits.onlyBlock().isEmpty()
                ? asked
                : withOnlyBlock(asked, limits.onlyBlock().get());
        boolean given = grid.blockX() != 0;
        if (given
                && ((double) grid.blockX() * grid.blockY() * grid.blockZ() > limits.blockSize()
                        || grid.blockZ() > limits.blockDepth())) {
            throw bad(
                    grid,
                    "a block can have %d work-items, and be %d deep"
                            .formatted(limits.blockSize(), limits.blockDepth()));
        }
        if (grid.sharedBytes() > (kernel.exactGrid() ? limits.sharedBytes() : 0)) {
            throw Errors.invalid(
                    kernel.exactGrid()
                            ? "%s can have %d bytes of dynamic shared memory, not %d"
                                    .formatted(kernel.name(), limits.sharedBytes(), grid.sharedBytes())
                            : kernel.name() + " is not a grid kernel, so it has no shared memory");
        }
        if (!kernel.exactGrid()) {
            // Any number of work-items up to the grid's size will do, so take whole blocks.
            int block = given ? grid.blockX() * grid.blockY() * grid.blockZ() : usualBlock(grid);
            block = (int) Math.min(block, grid.size());
            long blocks = Math.min(Math.min(grid.size(), limits.items()) / block, limits.blocksX());
            return new Grid(blocks * block, 1, 1, block, 1, 1, 0);
        }
        Grid planned = given ? grid : withDividingBlock(grid);
        if (planned.x() % planned.blockX() != 0
                || planned.y() % planned.blockY() != 0
                || planned.z() % planned.blockZ() != 0) {
            throw bad(planned, "the block must divide the grid in each dimension");
        }
        if (planned.x() / planned.blockX() > limits.blocksX()
                || Math.max(planned.y() / planned.blockY(), planned.z() / planned.blockZ()) > limits.blocksYZ()
                || Math.max(planned.x(), Math.max(planned.y(), planned.z())) > limits.items()) {
            throw bad(
                    planned,
                    "the device can launch %d by %d by %d blocks, and %d work-items in a dimension"
                            .formatted(limits.blocksX(), limits.blocksYZ(), limits.blocksYZ(), limits.items()));
        }
        return planned;
    }

    private Grid withOnlyBlock(Grid asked, Grid block) {
        Grid only = asked.withBlock((int) block.x(), (int) block.y(), (int) block.z());
        if (asked.blockX() != 0 && !asked.equals(only)) {
            throw bad(asked, "it was compiled for blocks of %dx%dx%d".formatted(block.x(), block.y(), block.z()));
        }
        return only;
    }

    /** A block runs on one core of a CPU, so a small grid gets smaller blocks there. */
    private int usualBlock(Grid grid) {
        return Math.clamp(grid.size() / cpuCores, 1, Math.min(USUAL_BLOCK, limits.blockSize()));
    }

    private Grid withDividingBlock(Grid grid) {
        int room = usualBlock(grid);
        long rest = grid.y() * grid.z();
        int x = largestDivisor(grid.x(), Math.min(room, Math.max(USUAL_ROW, (int) (room / rest))));
        int y = largestDivisor(grid.y(), room / x);
        int z = largestDivisor(grid.z(), Math.min(room / x / y, limits.blockDepth()));
        return grid.withBlock(x, y, z);
    }

    private static int largestDivisor(long number, int atMost) {
        int divisor = (int) Math.min(number, atMost);
        while (number % divisor != 0) {
            divisor--;
        }
        return divisor;
    }

    private OffloadException bad(Grid grid, String why) {
        return Errors.invalid("bad grid %dx%dx%d in blocks of %dx%dx%d for %s: %s"
                .formatted(
                        grid.x(), grid.y(), grid.z(), grid.blockX(), grid.blockY(), grid.blockZ(), kernel.name(), why));
    }
}
