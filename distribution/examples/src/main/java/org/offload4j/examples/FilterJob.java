package org.offload4j.examples;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The work that outlives each activation of the client: a picture, the right answers, and the score so far. */
public final class FilterJob {
    /** Frames take turns with these, so that one which merely repeats the last is seen to be wrong. */
    private static final int[] STRENGTHS = {5, 8};

    private static final Duration LONGEST_FRAME = Duration.ofMinutes(2);

    final Picture picture;
    final Journal journal;

    private final List<int[]> expected;
    private int[] lastFrame = new int[0];
    private String device = "";
    private int activations;
    private long frames;
    private long busyNanos;
    private @Nullable String failure;

    FilterJob(Picture picture, Journal journal) {
        this.picture = picture;
        this.journal = journal;
        expected = Arrays.stream(STRENGTHS)
                .mapToObj(strength -> PlainOutline.apply(picture, strength))
                .toList();
    }

    synchronized void runsOn(String id) {
        device = id;
        activations++;
    }

    synchronized int activations() {
        return activations;
    }

    /** The backend of the client that was activated last. */
    synchronized String backend() {
        return device.substring(0, device.indexOf(':'));
    }

    synchronized int nextStrength() {
        return STRENGTHS[(int) (frames % STRENGTHS.length)];
    }

    /** Checks the next frame. The array is kept as the result. */
    void complete(int[] frame, long nanos) {
        long number = frames();
        int wrong = Arrays.mismatch(frame, expected.get((int) (number % STRENGTHS.length)));
        if (wrong >= 0) {
            fail("frame %d differs from plain Java at pixel (%d, %d)"
                    .formatted(number + 1, wrong % picture.width(), wrong / picture.width()));
        }
        synchronized (this) {
            lastFrame = frame;
            frames++;
            busyNanos += nanos;
            notifyAll();
        }
    }

    synchronized void fail(String why) {
        failure = failure == null ? why : failure;
        notifyAll();
    }

    synchronized void throwIfFailed() {
        if (failure != null) {
            throw new DemoFailure(failure);
        }
    }

    /** Waits for some more frames, and for as long as it takes to give a fair rate. */
    synchronized void awaitMore(int count, Duration busy) throws InterruptedException {
        long wantedFrames = frames + count;
        long wantedNanos = busyNanos + busy.toNanos();
        while (failure == null && (frames < wantedFrames || busyNanos < wantedNanos)) {
            long before = frames;
            long start = System.nanoTime();
            wait(LONGEST_FRAME.toMillis());
            if (frames == before && System.nanoTime() - start >= LONGEST_FRAME.toNanos()) {
                fail("the client has stopped making frames");
            }
        }
        throwIfFailed();
    }

    synchronized long frames() {
        return frames;
    }

    synchronized double framesPerSecond() {
        return frames * 1e9 / busyNanos;
    }

    synchronized Picture result() {
        return new Picture(picture.width(), picture.height(), lastFrame);
    }
}
