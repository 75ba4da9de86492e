package org.offload4j.isolation.parent;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.lang.reflect.Type;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.isolation.link.Codec;
import org.offload4j.isolation.link.Control;
import org.offload4j.isolation.link.GarbageException;
import org.offload4j.isolation.link.Pipe;

/** Turns each call of {@link Control} into a message, and waits for its answer or for the loss of the child. */
final class Calls {
    private final Pipe pipe;
    private final ChildProcess child;
    private final AtomicLong ids = new AtomicLong();
    private final Map<Long, CompletableFuture<Optional<Pipe.Message>>> waiting = new ConcurrentHashMap<>();

    Calls(Pipe pipe, ChildProcess child) {
        this.pipe = pipe;
        this.child = child;
    }

    Control proxy() {
        return (Control) Proxy.newProxyInstance(
                Control.class.getClassLoader(),
                new Class<?>[] {Control.class},
                (_, method, arguments) -> call(method, arguments));
    }

    boolean anyIsWaiting() {
        return !waiting.isEmpty();
    }

    /** The id of the call that has waited longest, or 0. */
    long oldest() {
        return waiting.keySet().stream().min(Long::compare).orElse(0L);
    }

    void deliver(Pipe.Message answer) {
        CompletableFuture<Optional<Pipe.Message>> caller = waiting.get(answer.id());
        if (caller == null) {
            throw new GarbageException("an answer had no question");
        }
        caller.complete(Optional.of(answer));
    }

    /** After the loss has been noted. */
    void failAll() {
        waiting.values().forEach(caller -> caller.complete(Optional.empty()));
    }

    /** An interrupt does not end the wait, as it would not end a driver's call. The watchdog bounds it. */
    private @Nullable Object call(Method method, @Nullable Object[] arguments) {
        long id = ids.incrementAndGet();
        Pipe.Message call = new Pipe.Message(
                Pipe.Kind.CALL,
                id,
                Pipe.METHODS.indexOf(method),
                Codec.write(method.getGenericParameterTypes(), arguments));
        CompletableFuture<Optional<Pipe.Message>> answer = new CompletableFuture<>();
        waiting.put(id, answer);
        try {
            child.checkAlive();
            try {
                pipe.send(call);
            } catch (IOException childIsEnding) {
                // Its watchdog will say why.
            }
            return resultOf(method, answer.join().orElseThrow(child::lost));
        } catch (GarbageException e) {
            throw child.distrust(e);
        } finally {
            waiting.remove(id);
        }
    }

    private static @Nullable Object resultOf(Method method, Pipe.Message answer) {
        if (answer.kind() == Pipe.Kind.RESULT) {
            return Codec.read(answer.body(), method.getGenericReturnType())[0];
        }
        @Nullable Object[] failure = Codec.read(answer.body(), new Type[] {ErrorCode.class, String.class});
        ErrorCode code = (ErrorCode) requireNonNull(failure[0]);
        String message = (String) requireNonNull(failure[1]);
        throw code == ErrorCode.OUT_OF_MEMORY
                ? new OutOfDeviceMemoryException(message)
                : new OffloadException(code, message);
    }
}
