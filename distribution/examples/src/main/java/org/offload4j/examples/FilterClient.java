package org.offload4j.examples;

import org.offload4j.Device;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.internal.Failures;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/**
 * Filters frames for as long as there is a job and a device. It knows nothing of backends: Declarative Services stops it
 * before its device goes, and starts another when one comes.
 */
@Component(service = {})
public final class FilterClient {
    private final Device device;
    private final FilterJob job;
    private final Thread worker =
            Thread.ofPlatform().daemon().name("demo-client").unstarted(this::work);
    private volatile boolean stopping;

    @Activate
    public FilterClient(@Reference Device device, @Reference FilterJob job) {
        this.device = device;
        this.job = job;
    }

    @Activate
    void start() {
        job.journal.note("client", "activated on " + device.id() + ", after " + job.frames() + " frames");
        job.runsOn(device.id());
        worker.start();
    }

    @Deactivate
    void stop() throws InterruptedException {
        stopping = true;
        worker.join();
        job.journal.note("client", "deactivated, after " + job.frames() + " frames");
    }

    private void work() {
        Picture picture = job.picture;
        int[] frame = new int[picture.pixels().length];
        try (var queue = device.newQueue();
                var in = device.allocate(int[].class, frame.length);
                var out = device.allocate(int[].class, frame.length);
                var program = Kernels.load(device, "outline")) {
            Kernel outline = program.kernel("outline");
            // Only once, so that every frame after a reload shows that the picture has come through it.
            queue.upload(picture.pixels(), in);
            while (!stopping) {
                long start = System.nanoTime();
                queue.launch(
                        outline,
                        Grid.of(picture.height()),
                        picture.width(),
                        picture.height(),
                        job.nextStrength(),
                        in,
                        out);
                queue.download(out, frame);
                job.complete(frame, System.nanoTime() - start);
            }
        } catch (RuntimeException | OutOfMemoryError e) {
            job.fail(Failures.describe(e));
        }
    }
}
