import org.offload4j.*;

int zero;

int recurse() {
    return recurse() + 1;
}

/** Uses a driver, and then everything for which the JVM needs a signal. It ends by waiting for SIGTERM. */
void main(String[] arguments) throws Exception {
    var device = Offload.open().device("opencl");
    var queue = device.newQueue();
    var y = queue.upload(new float[] {1});
    queue.run(device.compile(Path.of(arguments[0])).kernel("saxpy"), Grid.of(1), 1, 1f, y, y);
    Object[] nothing = {null};
    List<Supplier<Object>> trials = List.of(() -> 7 / zero, () -> nothing[0].hashCode(), this::recurse);
    for (var trial : trials) {
        try {
            IO.println(trial.get());
        } catch (RuntimeException | StackOverflowError e) {
            IO.println(e.getClass().getSimpleName());
        }
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> IO.println("hook")));
    new ProcessBuilder("sh", "-c", "kill -TERM " + ProcessHandle.current().pid()).start();
    Thread.sleep(60_000);
}
