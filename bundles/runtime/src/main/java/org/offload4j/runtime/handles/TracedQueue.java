package org.offload4j.runtime.handles;

import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.util.concurrent.CompletableFuture;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Event;
import org.offload4j.Launch;
import org.offload4j.Work;
import org.offload4j.runtime.buffer.ElementType;
import org.offload4j.runtime.queue.Timeline;
import org.offload4j.runtime.trace.Effect;
import org.offload4j.runtime.trace.Probe;
import org.offload4j.runtime.trace.Tracer;
import org.offload4j.runtime.trace.Track;

/** What a user holds of a queue. It reports each call while the tracer is on, and otherwise only passes it on. */
final class TracedQueue implements DeviceQueue {
    private final QueueHandle queue;
    private final Tracer tracer;
    private final Track track;

    TracedQueue(QueueHandle queue, Timeline timeline, Tracer tracer) {
        this.queue = queue;
        this.tracer = tracer;
        track = tracer.newTrack(queue.device().id(), timeline::lastNumber, timeline::hasEnded);
    }

    @Override
    public Device device() {
        return queue.device();
    }

    @Override
    public <A> DeviceBuffer<A> upload(A array) {
        return tracer.isOn()
                ? work("upload", array).doing(() -> copiedArray(array)).get(() -> queue.upload(array))
                : queue.upload(array);
    }

    @Override
    public <A> void upload(A from, DeviceBuffer<A> to) {
        if (tracer.isOn()) {
            work("upload", from, to).doing(() -> copiedArray(from)).run(() -> queue.upload(from, to));
        } else {
            queue.upload(from, to);
        }
    }

    @Override
    public <A> void upload(A from, int offset, int length, DeviceBuffer<A> to) {
        if (tracer.isOn()) {
            work("upload", from, offset, length, to)
                    .doing(() -> copied(ElementType.of(from.getClass()).bytesFor(length)))
                    .run(() -> queue.upload(from, offset, length, to));
        } else {
            queue.upload(from, offset, length, to);
        }
    }

    @Override
    public void upload(MemorySegment from, DeviceBuffer<?> to) {
        if (tracer.isOn()) {
            work("upload", from, to).doing(() -> copied(from.byteSize())).run(() -> queue.upload(from, to));
        } else {
            queue.upload(from, to);
        }
    }

    @Override
    public <A> A download(DeviceBuffer<A> from) {
        return tracer.isOn()
                ? work("download", from).doing(() -> copied(from.byteSize())).get(() -> queue.download(from))
                : queue.download(from);
    }

    @Override
    public <A> void download(DeviceBuffer<A> from, A to) {
        if (tracer.isOn()) {
            work("download", from, to).doing(() -> copied(from.byteSize())).run(() -> queue.download(from, to));
        } else {
            queue.download(from, to);
        }
    }

    @Override
    public void download(DeviceBuffer<?> from, MemorySegment to) {
        if (tracer.isOn()) {
            work("download", from, to).doing(() -> copied(from.byteSize())).run(() -> queue.download(from, to));
        } else {
            queue.download(from, to);
        }
    }

    @Override
    public <A> void download(DeviceBuffer<A> from, A to, int offset) {
        if (tracer.isOn()) {
            work("download", from, to, offset)
                    .doing(() -> copied(from.byteSize()))
                    .run(() -> queue.download(from, to, offset));
        } else {
            queue.download(from, to, offset);
        }
    }

    @Override
    public <A> CompletableFuture<A> downloadAsync(DeviceBuffer<A> from) {
        return work("downloadAsync", from).doing(() -> copied(from.byteSize())).get(() -> queue.downloadAsync(from));
    }

    @Override
    public CompletableFuture<Void> downloadAsync(DeviceBuffer<?> from, MemorySegment to) {
        return work("downloadAsync", from, to)
                .doing(() -> copied(from.byteSize()))
                .get(() -> queue.downloadAsync(from, to));
    }

    @Override
    public <A> Event copy(DeviceBuffer<A> from, DeviceBuffer<A> to) {
        return tracer.isOn()
                ? work("copy", from, to).doing(() -> copied(from.byteSize())).get(() -> queue.copy(from, to))
                : queue.copy(from, to);
    }

    @Override
    public Event fill(DeviceBuffer<?> buffer, Object value) {
        return tracer.isOn()
                ? work("fill", buffer, value)
                        .doing(() -> copied(buffer.byteSize()))
                        .get(() -> queue.fill(buffer, value))
                : queue.fill(buffer, value);
    }

    @Override
    public Event launch(Launch launch) {
        return tracer.isOn()
                ? work("launch", launch).doing(() -> launched(launch)).get(() -> queue.launch(launch))
                : queue.launch(launch);
    }

    @Override
    public void run(Launch launch) {
        if (tracer.isOn()) {
            work("run", launch).doing(() -> launched(launch)).run(() -> queue.run(launch));
        } else {
            queue.run(launch);
        }
    }

    @Override
    public void forEach(int n, Work.Body body) {
        queue.forEach(n, body, this);
    }

    @Override
    public void waitFor(Event event) {
        if (tracer.isOn()) {
            work("waitFor", event).run(() -> queue.waitFor(event));
        } else {
            queue.waitFor(event);
        }
    }

    @Override
    public Event mark() {
        return tracer.isOn() ? call("mark").get(queue::mark) : queue.mark();
    }

    @Override
    public void finish() {
        if (tracer.isOn()) {
            call("finish").run(queue::finish);
            track.catchUp();
        } else {
            queue.finish();
        }
    }

    @Override
    public long nativeHandle() {
        return call("nativeHandle").get(queue::nativeHandle);
    }

    @Override
    public void close() {
        call("close").run(queue::close);
    }

    private Probe call(String method, Object... arguments) {
        return tracer.call(this, method, arguments);
    }

    private Probe work(String method, Object... arguments) {
        return call(method, arguments).on(track);
    }

    private Effect launched(Launch launch) {
        return new Effect.Launched(device().id(), launch.kernel().name(), launch.grid());
    }

    private Effect copiedArray(Object array) {
        return copied(ElementType.of(array.getClass()).bytesFor(Array.getLength(array)));
    }

    private Effect copied(long bytes) {
        return new Effect.Copied(device().id(), bytes);
    }

    @Override
    public String toString() {
        return track.toString();
    }
}
