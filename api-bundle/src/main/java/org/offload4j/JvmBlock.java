package org.offload4j;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BinaryOperator;
import org.jspecify.annotations.Nullable;

/** One block of a grid kernel that runs on the JVM. */
final class JvmBlock {
    private static final int LARGEST = 1024;
    private static final int USUAL = 256;
    private static final ScopedValue<Item> CURRENT = ScopedValue.newInstance();

    private final int[] size;
    private final int[] count;
    private final int[] id;
    private final Phaser running;
    private final Object[] values;
    private final AtomicLong valuesGiven = new AtomicLong();
    private final Map<Integer, Object> sharedArrays = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    private JvmBlock(int[] size, int[] count, long number) {
        this.size = size;
        this.count = count;
        id = place(number, count);
        values = new Object[size[0] * size[1] * size[2]];
        running = new Phaser(values.length);
    }

    static void runAll(Grid grid, Runnable kernel) {
        int[] size = grid.blockX() == 0
                ? new int[] {largestDivisor(grid.x()), 1, 1}
                : new int[] {grid.blockX(), grid.blockY(), grid.blockZ()};
        if (grid.x() % size[0] != 0
                || grid.y() % size[1] != 0
                || grid.z() % size[2] != 0
                || (double) size[0] * size[1] * size[2] > LARGEST
                || Math.max(grid.x(), Math.max(grid.y(), grid.z())) > Integer.MAX_VALUE) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT,
                    "bad grid %s: its sizes must be ints, and a block must divide it and have at most %d work-items"
                            .formatted(grid, LARGEST));
        }
        int[] count = {(int) grid.x() / size[0], (int) grid.y() / size[1], (int) grid.z() / size[2]};
        for (long block = 0; block < (long) count[0] * count[1] * count[2]; block++) {
            new JvmBlock(size, count, block).run(kernel);
        }
    }

    static Item item() {
        return CURRENT.isBound()
                ? CURRENT.get()
                : new Item(new JvmBlock(new int[] {1, 1, 1}, new int[] {1, 1, 1}, 0), 0);
    }

    private static int largestDivisor(long number) {
        int divisor = USUAL;
        while (number % divisor != 0) {
            divisor--;
        }
        return divisor;
    }

    private static int[] place(long number, int[] sizes) {
        return new int[] {
            (int) (number % sizes[0]), (int) (number / sizes[0] % sizes[1]), (int) (number / sizes[0] / sizes[1])
        };
    }

    private void run(Runnable kernel) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < values.length; i++) {
            Item item = new Item(this, i);
            threads.add(Thread.ofVirtual().name("work-item " + i).start(() -> runItem(item, kernel)));
        }
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            running.forceTermination();
            Thread.currentThread().interrupt();
            throw new OffloadException(ErrorCode.INTERRUPTED, "interrupted while a kernel ran on the JVM", e);
        }
        switch (failure.get()) {
            case null -> {}
            case Error error -> throw error;
            case RuntimeException exception -> throw exception;
            case Throwable checked -> throw new IllegalStateException(checked);
        }
    }

    private void runItem(Item item, Runnable kernel) {
        try {
            ScopedValue.where(CURRENT, item).run(kernel);
            running.arriveAndDeregister();
        } catch (Throwable e) {
            failure.compareAndSet(null, e);
            running.forceTermination();
        }
    }

    int size(int dimension) {
        return size[dimension];
    }

    int count(int dimension) {
        return count[dimension];
    }

    int id(int dimension) {
        return id[dimension];
    }

    void barrier() {
        if (running.arriveAndAwaitAdvance() < 0) {
            throw new CancellationException("another work-item of the block has failed");
        }
    }

    /** One work-item, which only its own thread uses. */
    static final class Item {
        private final JvmBlock block;
        private final int number;
        private int sharedArrays;
        private long operations;

        private Item(JvmBlock block, int number) {
            this.block = block;
            this.number = number;
        }

        JvmBlock block() {
            return block;
        }

        int id(int dimension) {
            return place(number, block.size)[dimension];
        }

        /** Every work-item makes the same calls, so the nth call of each is for the same array. */
        <A> A shared(Class<A> arrayType, int length) {
            return arrayType.cast(block.sharedArrays.computeIfAbsent(
                    sharedArrays++, _ -> Array.newInstance(arrayType.getComponentType(), length)));
        }

        <T> T reduce(T value, BinaryOperator<T> operation) {
            return upTo(block.values.length - 1, value, operation);
        }

        <T> T scan(T value, BinaryOperator<T> operation) {
            return upTo(number, value, operation);
        }

        /** Follows the tree of device-rtl's block.h: first neighbours, then neighbouring pairs, and so on. */
        @SuppressWarnings("unchecked")
        private <T> T upTo(int last, T value, BinaryOperator<T> operation) {
            Object[] values = block.values;
            values[number] = value;
            block.valuesGiven.incrementAndGet();
            operations++;
            block.barrier();
            if (block.valuesGiven.get() < operations * values.length) {
                throw new IllegalStateException("every work-item of a block must call a block-wide operation");
            }
            if (number == 0) {
                for (int size = 1; size < values.length; size *= 2) {
                    for (int i = size; i < values.length; i++) {
                        if ((i & size) != 0) {
                            values[i] = operation.apply((T) values[(i & ~size) | (size - 1)], (T) values[i]);
                        }
                    }
                }
            }
            block.barrier();
            T result = (T) values[last];
            block.barrier();
            return result;
        }
    }
}
