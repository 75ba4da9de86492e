package org.offload4j.benchmarks;

import java.util.List;
import java.util.function.Supplier;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Offload;
import org.offload4j.examples.Search;
import org.offload4j.examples.Solver;
import org.offload4j.ops.Ops;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** {@link Ops} on the host, and the two examples that are built on it. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Operations {
    static final int KEYS = 1 << 24;
    static final int VECTORS = 100_000;
    static final int DIMENSIONS = 128;
    static final int NEAREST = 10;
    static final int UNKNOWNS = 2000;
    static final double TOLERANCE = 1e-8;
    private static final int SIDE = 1024;

    @Param("sum")
    public String work;

    private Offload offload;
    private DeviceQueue queue;
    private Ops ops;
    private Supplier<Object> operation;

    static List<Comparison> comparisons() {
        return List.of(
                new Comparison("Ops sum, 16 Mi floats", ours("sum"), "C with OpenMP", Peer.loop("sum", KEYS), 1.1),
                new Comparison("Ops dot, 16 Mi floats", ours("dot"), "C with OpenMP", Peer.loop("dot", KEYS), 1.1),
                new Comparison("Ops sort, 16 Mi ints", ours("sortInts"), "parallelSort", plain("sortInts"), 0.7),
                new Comparison("Ops sort, 16 Mi floats", ours("sortFloats"), "parallelSort", plain("sortFloats"), 0.7),
                new Comparison("Ops matrix product, 1024", ours("matmul"), "OpenBLAS", Peer.openBlas(SIDE), 1.5),
                new Comparison("Ops example, vector search", ours("search"), "parallel stream", plain("search"), 1),
                new Comparison("Ops example, solver", ours("solve"), "parallel stream", plain("solve"), 1));
    }

    private static Ours ours(String work) {
        return new Ours(Operations.class, "run").with("work", work);
    }

    private static Ours plain(String work) {
        return new Ours(PlainOperations.class, "run").with("work", work);
    }

    @Setup
    public void open() {
        offload = Offload.open();
        queue = offload.device("host").newQueue();
        ops = Ops.on(queue);
        operation = switch (work) {
            case "sum" -> {
                var x = floats(KEYS);
                yield () -> ops.sum(x);
            }
            case "dot" -> {
                var x = floats(KEYS);
                var y = floats(KEYS);
                yield () -> ops.dot(x, y);
            }
            case "sortInts" -> sorting(queue.upload(PlainOperations.intKeys()));
            case "sortFloats" -> sorting(queue.upload(PlainOperations.floatKeys()));
            case "matmul" -> {
                var a = floats(SIDE * SIDE);
                var b = floats(SIDE * SIDE);
                var c = floats(SIDE * SIDE);
                yield () -> ops.matmul(SIDE, SIDE, SIDE, a, b, c);
            }
            case "search" -> {
                Search search = new Search(queue, ops, floats(VECTORS * DIMENSIONS));
                float[] query = JavaWork.numbers(DIMENSIONS, 2);
                yield () -> search.nearest(query, NEAREST);
            }
            default -> {
                Solver solver = new Solver(queue, ops, queue.upload(Solver.sample(UNKNOWNS)));
                double[] b = PlainOperations.rightSide();
                yield () -> solver.solve(b, TOLERANCE);
            }
        };
    }

    private DeviceBuffer<float[]> floats(int length) {
        return queue.upload(JavaWork.numbers(length, 1));
    }

    /** Each side copies the unsorted keys first. */
    private <A> Supplier<Object> sorting(DeviceBuffer<A> unsorted) {
        DeviceBuffer<A> keys = queue.device().allocate(unsorted.arrayType(), KEYS);
        return () -> {
            queue.copy(unsorted, keys);
            return ops.sort(keys);
        };
    }

    @Benchmark
    public Object run() {
        Object result = operation.get();
        queue.finish();
        return result;
    }

    @TearDown
    public void close() {
        offload.close();
    }
}
