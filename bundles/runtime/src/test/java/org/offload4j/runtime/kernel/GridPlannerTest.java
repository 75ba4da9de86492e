package org.offload4j.runtime.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.offload4j.DeviceInfo;
import org.offload4j.Grid;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.LaunchLimits;

class GridPlannerTest {
    private static final LaunchLimits GPU = new LaunchLimits(1024, 64, Integer.MAX_VALUE, 65535, 0xffffffffL, 0);

    private final List<String> advice = new ArrayList<>();

    private GridPlanner planner(boolean exactGrid, DeviceInfo.Type type) {
        return new GridPlanner(
                new KernelSymbol("k", "k", exactGrid, List.of(), true, Optional.empty(), ArgumentLayout.UNKNOWN),
                GPU,
                new DeviceInfo("", "", type, "", 8, 1, Set.of()),
                text -> advice.add(text.get()));
    }

    @Property(seed = "1", tries = 1000)
    void aDefaultBlockDividesTheGrid(
            @ForAll @LongRange(min = 1, max = 5000) long x,
            @ForAll @LongRange(min = 1, max = 5000) long y,
            @ForAll @LongRange(min = 1, max = 500) long z,
            @ForAll DeviceInfo.Type type) {
        Grid grid = planner(true, type).plan(Grid.of(x, y, z));
        assertThat(List.of(grid.x(), grid.y(), grid.z())).containsExactly(x, y, z);
        assertThat(List.of(x % grid.blockX(), y % grid.blockY(), z % grid.blockZ()))
                .containsOnly(0L);
        assertThat(grid.blockX() * grid.blockY() * grid.blockZ()).isLessThanOrEqualTo(256);
        assertThat(grid.blockZ()).isLessThanOrEqualTo(64);
    }

    @Property(seed = "2", tries = 1000)
    void aLoopKernelGetsWholeBlocksWithinTheGridAndTheLimits(@ForAll @LongRange(min = 1) long size) {
        Grid grid = planner(false, DeviceInfo.Type.GPU).plan(Grid.of(size));
        assertThat(grid.size()).isBetween(1L, Math.min(size, 8 * 2048));
        assertThat(grid.x() % grid.blockX()).isZero();
    }

    @Example
    void usualGridsGetUsualBlocks() {
        GridPlanner gpu = planner(true, DeviceInfo.Type.GPU);
        assertThat(gpu.plan(Grid.of(1 << 20))).isEqualTo(Grid.of(1 << 20).withBlock(256));
        assertThat(gpu.plan(Grid.of(1920, 1080))).isEqualTo(Grid.of(1920, 1080).withBlock(32, 8));
        assertThat(planner(true, DeviceInfo.Type.CPU).plan(Grid.of(64)))
                .isEqualTo(Grid.of(64).withBlock(8));
    }

    @Example
    void aLargeLoopFillsAGpuOnceWhateverItsDimensions() {
        GridPlanner gpu = planner(false, DeviceInfo.Type.GPU);
        for (Grid asked : List.of(Grid.of(20_000_000), Grid.of(1021, 769), Grid.of(101, 103, 107))) {
            assertThat(gpu.plan(asked)).isEqualTo(Grid.of(8 * 2048).withBlock(256));
        }
        assertThat(gpu.plan(Grid.of(1 << 20).withBlock(1000)))
                .isEqualTo(Grid.of(16_000).withBlock(1000));
        assertThat(advice).isEmpty();
    }

    @Example
    void onlyALargeGridInTinyBlocksOnAGpuGetsAdvice() {
        GridPlanner gpu = planner(true, DeviceInfo.Type.GPU);
        planner(true, DeviceInfo.Type.CPU).plan(Grid.of(1021, 769));
        gpu.plan(Grid.of(997));
        gpu.plan(Grid.of(1021, 769).withBlock(1));
        assertThat(gpu.plan(Grid.of(251, 769)).blockX()).isEqualTo(251);
        assertThat(advice).isEmpty();

        gpu.plan(Grid.of(1021, 769));
        assertThat(advice).singleElement().asString().contains("blocks of 1x1x1", "Grid.covering(1021, 769, 32, 8)");
    }

    @Property(seed = "3", tries = 200)
    void aCoveringGridHasLessThanABlockToSpare(
            @ForAll @LongRange(min = 1, max = 5000) long x,
            @ForAll @LongRange(min = 1, max = 5000) long y,
            @ForAll @IntRange(min = 1, max = 32) int block) {
        Grid grid = Grid.covering(x, y, 3, 32, block, 1);
        assertThat(planner(true, DeviceInfo.Type.GPU).plan(grid)).isEqualTo(grid);
        assertThat(grid.x() - x).isBetween(0L, 31L);
        assertThat(grid.y() - y).isBetween(0L, block - 1L);
    }

    @Example
    void coveringRefusesBadSizes() {
        assertThat(Grid.covering(1000, 256)).isEqualTo(Grid.of(1024).withBlock(256));
        assertThatThrownBy(() -> Grid.covering(-5, 256)).hasMessageContaining("bad grid -5x1x1");
        assertThatThrownBy(() -> Grid.covering(5, 0)).hasMessageContaining("bad block 0x1x1");
        assertThatThrownBy(() -> Grid.covering(Long.MAX_VALUE, 256)).hasMessageContaining("overflows");
    }

    @Example
    void refusesWhatTheDeviceCannotLaunch() {
        GridPlanner gpu = planner(true, DeviceInfo.Type.GPU);
        assertThatThrownBy(() -> gpu.plan(Grid.of(100).withBlock(64))).hasMessageContaining("must divide");
        assertThatThrownBy(() -> gpu.plan(Grid.of(2048).withBlock(2048))).hasMessageContaining("1024 work-items");
        assertThatThrownBy(() -> gpu.plan(Grid.of(1).withBlock(65536, 65536))).hasMessageContaining("1024 work-items");
        assertThatThrownBy(() -> gpu.plan(Grid.of(1, 1, 128).withBlock(1, 1, 128)))
                .hasMessageContaining("64 deep");
        assertThatThrownBy(() -> gpu.plan(Grid.of(1, 65536).withBlock(1))).hasMessageContaining("65535");
        assertThatThrownBy(() -> gpu.plan(Grid.of(1L << 32))).hasMessageContaining("4294967295 work-items");
    }
}
