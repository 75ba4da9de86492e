import org.offload4j.*;

void main() {
    try (var offload = Offload.open()) {
        var device = offload.defaultDevice();
        var saxpy = device.compile(Path.of("distribution/examples/kernels/saxpy.c")).kernel("saxpy");
        var queue = device.newQueue();
        var x = queue.upload(new float[] {1, 2, 3});
        var y = queue.upload(new float[] {10, 20, 30});
        queue.launch(saxpy, Grid.of(3), 3, 2f, x, y);
        IO.println(Arrays.toString(queue.download(y)));
    }
}
