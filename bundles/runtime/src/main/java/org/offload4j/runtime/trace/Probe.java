package org.offload4j.runtime.trace;

import java.util.Arrays;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One call that is about to be made, and reported if the tracer is on. */
public final class Probe {
    private final Tracer tracer;
    private final Object target;
    private final String method;
    private final @Nullable Object[] arguments;
    private Supplier<Effect> effect = () -> Effect.NONE;
    private @Nullable Track track;

    Probe(Tracer tracer, Object target, String method, @Nullable Object[] arguments) {
        this.tracer = tracer;
        this.target = target;
        this.method = method;
        this.arguments = arguments;
    }

    /** The effect is asked for only if the call succeeds, so it can rely on good arguments. */
    public Probe doing(Supplier<Effect> done) {
        effect = done;
        return this;
    }

    /** Says that the call puts work on a queue. */
    public Probe on(Track queue) {
        track = queue;
        return this;
    }

    public <T extends @Nullable Object> T get(Supplier<T> call) {
        if (!tracer.isOn()) {
            return call.get();
        }
        long start = System.nanoTime();
        T result;
        try {
            result = call.get();
        } catch (RuntimeException e) {
            tracer.report(new TraceEvent.Call(
                    target, method, Arrays.asList(arguments), Effect.NONE, e, start, System.nanoTime()));
            throw e;
        }
        try {
            long end = System.nanoTime();
            Effect done = effect.get();
            try {
                if (track != null && tracer.wantsWork()) {
                    track.add(done instanceof Effect.Launched launched ? launched.kernel() : method, start);
                }
            } finally {
                tracer.report(new TraceEvent.Call(target, method, Arrays.asList(arguments), done, result, start, end));
            }
        } catch (VirtualMachineError ignored) {
            // With no memory or no thread the trace has a gap. The call has succeeded, and its caller needs the result.
        }
        return result;
    }

    public void run(Runnable call) {
        this.<@Nullable Object>get(() -> {
            call.run();
            return null;
        });
    }
}
