import org.offload4j.*;

/** Runs the kernels of printing.c, which the first argument names. Java prints a heading before each part. */
void main(String[] arguments) {
    var source = KernelSource.file(Path.of(arguments[0])).define("OFFLOAD_ASSERTIONS", 1);
    try (var offload = Offload.open()) {
        for (var id : List.of("host", "amdgpu:0", "amdgpu:1")) {
            IO.println("# " + id);
            var device = offload.device(id);
            device.newQueue().run(device.compile(source).kernel("conversions"), Grid.of(1), 1);
        }
        var device = offload.device("amdgpu:0");
        var program = device.compile(source);
        var queue = device.newQueue();

        IO.println("# count");
        var other = device.newQueue();
        for (int launch = 0; launch < 6; launch++) {
            (launch % 2 == 0 ? queue : other).launch(program.kernel("count"), Grid.of(500), 500 * launch, 500);
        }
        queue.finish();
        other.close();

        IO.println("# around");
        var padding = queue.upload(("x".repeat(100_003) + "\0").getBytes());
        for (int launch = 0; launch < 3; launch++) {
            queue.run(program.kernel("flood"), Grid.of(30), 30 * launch, 30, padding);
        }

        IO.println("# too long");
        var endless = device.allocate(byte[].class, 5 << 20);
        queue.fill(endless, 'x');
        queue.fill(endless.slice((5 << 20) - 1, 1), 0);
        queue.launch(program.kernel("flood"), Grid.of(1), 0, 1, endless);
        queue.run(program.kernel("count"), Grid.of(1), 0, 1);

        IO.println("# fault");
        try {
            queue.run(program.kernel("fail"), Grid.of(1), 1);
        } catch (KernelFaultException e) {
            IO.println("caught");
        }

        IO.println("# reloaded");
        offload.backends().reload("amdgpu");
        queue.run(program.kernel("unknown"), Grid.of(1), 1);
    }
}
