package org.offload4j.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.LongRange;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;

/** Checks the pool against a model that is only a map of the ranges in use. */
class MemoryPoolModelTest {
    private static final long MIB = 1 << 20;

    sealed interface Step {}

    record Take(long bytes) implements Step {}

    record Give(int which) implements Step {}

    record Trim() implements Step {}

    record PoolUpTo(long bytes) implements Step {}

    @Provide
    Arbitrary<List<Step>> steps() {
        Arbitrary<Step> take = Arbitraries.oneOf(
                        Arbitraries.longs().between(1, 5000),
                        Arbitraries.longs().between(1, MIB + 1),
                        Arbitraries.longs().between(MIB, 40 * MIB))
                .map(Take::new);
        Arbitrary<Step> give = Arbitraries.integers().between(0, 1000).map(Give::new);
        Arbitrary<Step> trim = Arbitraries.just(new Trim());
        Arbitrary<Step> threshold = Arbitraries.of(0L, 1000L, 2 * MIB, Long.MAX_VALUE, Long.MAX_VALUE)
                .map(PoolUpTo::new);
        return Arbitraries.oneOf(take, take, take, take, take, give, give, give, give, trim, threshold)
                .list()
                .ofMinSize(30)
                .ofMaxSize(300);
    }

    @Provide
    Arbitrary<Long> limits() {
        return Arbitraries.of(0L, 3 * MIB, 48 * MIB, 1024 * MIB);
    }

    @Property(seed = "1", tries = 300)
    void agreesWithTheModel(@ForAll("steps") List<Step> steps, @ForAll("limits") long limit) {
        FakeDriver driver = new FakeDriver(200 * MIB);
        DriverUsage usage = new DriverUsage();
        MemoryPool pool = new MemoryPool(driver, usage, limit);
        TreeMap<Long, Block> live = new TreeMap<>();
        for (Step step : steps) {
            switch (step) {
                case Take(long bytes) -> take(pool, driver, live, bytes);
                case Give(int which) -> {
                    if (!live.isEmpty()) {
                        pool.give(live.remove(List.copyOf(live.keySet()).get(which % live.size())));
                    }
                }
                case PoolUpTo(long bytes) -> pool.poolUpTo(bytes);
                case Trim() -> {
                    long before = driver.reserved();
                    assertThat(pool.trim(new Failures())).isEqualTo(before - driver.reserved());
                    assertThat(unusedChunkBytes(driver, live)).isZero();
                }
            }
            long inUse = live.values().stream().mapToLong(Block::size).sum();
            assertThat(pool.idleBytes()).isEqualTo(driver.reserved() - inUse);
            assertThat(usage.snapshot().bytes()).isEqualTo(driver.reserved());
            assertThat(unusedChunkBytes(driver, live)).isLessThanOrEqualTo(limit);
            assertThat(driver.chunks.values())
                    .containsAll(
                            live.values().stream().map(block -> block.chunk).toList());
        }
        Failures failures = new Failures();
        pool.destroy(failures);
        assertThat(failures.toString()).isEmpty();
        assertThat(driver.chunks).isEmpty();
        assertThat(usage.snapshot().frees()).isEqualTo(usage.snapshot().allocations());
    }

    @Property(seed = "2", tries = 2000)
    void aSizeClassIsTheSmallestThatFitsAndWastesLittle(@ForAll @LongRange(min = 1, max = MIB) long bytes) {
        int index = SizeClasses.indexOf(bytes);
        long size = SizeClasses.sizeOf(index);
        assertThat(size).isBetween(bytes, Math.max(bytes + 255, bytes * 5 / 4));
        assertThat(index == 0 ? 0 : SizeClasses.sizeOf(index - 1)).isLessThan(bytes);
        assertThat(SizeClasses.isClass(bytes)).isEqualTo(bytes == size);
    }

    private static void take(MemoryPool pool, FakeDriver driver, NavigableMap<Long, Block> live, long bytes) {
        Block block = pool.reuse(bytes);
        try {
            block = block != null ? block : pool.grow(bytes);
        } catch (OutOfDeviceMemoryException first) {
            pool.trim(new Failures());
            try {
                block = pool.squeeze(bytes);
            } catch (OutOfDeviceMemoryException second) {
                assertThat(driver.reserved() + bytes)
                        .as("it really does not fit")
                        .isGreaterThan(200 * MIB - 256);
                return;
            }
        }
        assertThat(block.size()).isGreaterThanOrEqualTo(bytes);
        assertThat(block.address() % 256).isZero();
        assertThat(block.hostAddress()).isEqualTo(block.address() + 7);
        assertThat(block.address() + block.size()).isLessThanOrEqualTo(block.chunk.address() + block.chunk.bytes());
        var below = live.floorEntry(block.address() + block.size() - 1);
        assertThat(below == null ? 0 : below.getKey() + below.getValue().size()).isLessThanOrEqualTo(block.address());
        live.put(block.address(), block);
    }

    private static long unusedChunkBytes(FakeDriver driver, NavigableMap<Long, Block> live) {
        return driver.chunks.values().stream()
                .filter(chunk -> live.subMap(chunk.address(), chunk.address() + chunk.bytes())
                        .isEmpty())
                .mapToLong(Chunk::bytes)
                .sum();
    }
}
