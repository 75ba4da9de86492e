package org.offload4j.benchmarks;

import java.util.Arrays;
import java.util.List;
import org.offload4j.Device;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelSource;
import org.offload4j.Launch;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** Kernels in Java with all their checks, and the same kernels in C, on buffers that stay on the device. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class JavaKernels {
    static final int FLOATS = 1 << 20;
    static final int SIDE = 1024;
    static final int MATRIX = 300;
    static final int BODIES = 4096;
    static final int TINY = 16;

    /** A device, a language and a kernel. */
    @Param("host java saxpy")
    public String work;

    private final float[] a = JavaWork.numbers(TINY, 1);
    private final float[] b = new float[TINY];
    private Offload offload;
    private Device device;
    private DeviceQueue queue;
    private Launch launch;
    private KernelSource translated;

    static List<Comparison> comparisons() {
        Ours compile = new Ours(JavaKernels.class, "compileClass");
        return List.of(
                new Comparison("Java saxpy, 1 Mi floats", run("host java saxpy"), "C", run("host c saxpy"), 1.1),
                new Comparison("Java stencil, 1024", run("host java stencil"), "C", run("host c stencil"), 1.1),
                new Comparison("Java matrix product, 300", run("host java product"), "C", run("host c product"), 1.1),
                besideStream("Java Black-Scholes, 1 Mi", run("host java blackScholes"), "blackScholes", 0.5),
                besideStream("Java n-body step, 4096", run("host java bodies"), "bodies", 0.5),
                besideStream("Java forEach, 16 floats", new Ours(JavaKernels.class, "tinyForEach"), "tiny", 0.25),
                new Comparison(
                        "Java saxpy on PoCL",
                        run("opencl java saxpy"),
                        "Aparapi",
                        new Ours(AparapiWork.class, "saxpy"),
                        1),
                new Comparison(
                        "Java matrix product on PoCL",
                        run("opencl java product"),
                        "Aparapi",
                        new Ours(AparapiWork.class, "product"),
                        1),
                new Comparison(
                        "Java compile, cached",
                        compile,
                        "its C, cached",
                        new Ours(JavaKernels.class, "compileC"),
                        Double.NaN));
    }

    private static Ours run(String work) {
        return new Ours(JavaKernels.class, "run").with("work", work);
    }

    private static Comparison besideStream(String name, Ours ours, String method, double target) {
        return new Comparison(name, ours, "parallel stream", new Ours(ParallelStreams.class, method), target);
    }

    @Setup
    public void open() {
        String[] words = work.split(" ", -1);
        offload = Offload.open();
        device = offload.device(words[0]);
        queue = device.newQueue();
        translated = offload.images().translate(JavaWork.class);
        Program program = words[1].equals("c")
                ? device.compile(Host.folder().resolve("src/main/c/java_peers.c"))
                : device.compile(JavaWork.class);
        Kernel kernel = program.kernel(words[2]);
        launch = switch (words[2]) {
            case "saxpy" -> bind(kernel, FLOATS, FLOATS, 0.5f);
            case "stencil" -> bind(kernel, SIDE * SIDE, SIDE);
            case "product" -> bind(kernel, MATRIX * MATRIX, MATRIX);
            case "blackScholes" -> bind(kernel, FLOATS);
            default -> bind(kernel, BODIES);
        };
    }

    /** Each parameter after the scalars gets a buffer of the given length. */
    private Launch bind(Kernel kernel, int length, Object... scalars) {
        Object[] arguments = Arrays.copyOf(scalars, kernel.parameters().size());
        for (int i = scalars.length; i < arguments.length; i++) {
            arguments[i] = queue.upload(JavaWork.numbers(length, i));
        }
        return kernel.bind(Grid.of(length), arguments);
    }

    @Benchmark
    public void run() {
        queue.run(launch);
    }

    @Benchmark
    public void tinyForEach() {
        float[] from = a;
        float[] to = b;
        queue.forEach(TINY, i -> to[i] = from[i] * from[i]);
    }

    @Benchmark
    public void compileClass() {
        device.compile(JavaWork.class).close();
    }

    @Benchmark
    public void compileC() {
        device.compile(translated).close();
    }

    @TearDown
    public void close() {
        offload.close();
    }
}
