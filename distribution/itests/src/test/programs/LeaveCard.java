import org.offload4j.*;

/** Ends with status 3 while both Vector Engines are open. The arguments say what the first is doing, and how it ends. */
void main(String[] arguments) {
    var offload = Offload.open();
    var device = offload.device("ve:0");
    // A wait for another queue reads the clock on the library's thread, and so does each operation of a timed queue.
    var queue = device.newTimedQueue();
    queue.waitFor(device.newQueue().fill(device.allocate(64), 1));
    queue.mark().await();
    offload.device("ve:1").allocate(64);
    if (arguments[0].equals("busy")) {
        var source = "#include <offload.h>\nOFFLOAD_KERNEL(spin, volatile int *stop) { while (!*stop) continue; }";
        queue.launch(device.compile(KernelSource.text("spin.c", source)).kernel("spin"), Grid.of(1), queue.upload(new int[1]));
        queue.mark();
    }
    ProcessHandle.current().children().forEach(card -> IO.println(card.pid()));
    if (arguments[1].equals("halt")) {
        Runtime.getRuntime().halt(3);
    }
    System.exit(3);
}
