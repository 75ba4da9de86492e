package org.offload4j.isolation.child;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.BufferedOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.isolation.link.Codec;
import org.offload4j.isolation.link.Pipe;
import org.offload4j.isolation.link.Posix;

/** The child's main thread, which reads the parent's messages from standard input. Each call gets a thread, since some take long. */
public final class ChildMain {
    private final Pipe pipe;
    private final Server server;
    private final ExecutorService threads = Executors.newCachedThreadPool();

    private ChildMain(long parent, Pipe pipe, Guard guard) {
        this.pipe = pipe;
        server = new Server(parent, pipe, guard);
    }

    /** Takes the parent's id, and its descriptor of the pipe for answers. */
    public static void main(String[] arguments) throws IOException {
        long parent = Long.parseLong(arguments[0]);
        Guard guard = new Guard();
        guard.dieWith(parent);
        OutputStream answers = new FileOutputStream(
                Posix.pathOf(parent, Integer.parseInt(arguments[1])).toFile());
        ChildMain child =
                new ChildMain(parent, new Pipe(System.in, new BufferedOutputStream(answers), Integer.MAX_VALUE), guard);
        Thread.setDefaultUncaughtExceptionHandler((_, e) -> child.die(e));
        try {
            while (true) {
                child.handle(child.pipe.receive());
            }
        } catch (IOException parentIsDone) {
            // The other threads must not keep the process alive.
            Runtime.getRuntime().halt(0);
        }
    }

    private void handle(Pipe.Message message) {
        if (message.kind() == Pipe.Kind.WAKE) {
            server.wake(message.id());
        } else {
            threads.execute(() -> answer(message));
        }
    }

    private void answer(Pipe.Message call) {
        Method method = Pipe.METHODS.get(call.method());
        try {
            try {
                Object result = method.invoke(server, Codec.read(call.body(), method.getGenericParameterTypes()));
                pipe.send(new Pipe.Message(
                        Pipe.Kind.RESULT, call.id(), Codec.write(new Type[] {method.getGenericReturnType()}, result)));
            } catch (InvocationTargetException e) {
                Throwable cause = requireNonNull(e.getCause());
                ErrorCode code = cause instanceof OffloadException ours ? ours.code() : ErrorCode.BACKEND_FAILURE;
                if (code == ErrorCode.DEVICE_LOST) {
                    die(cause);
                }
                byte[] failure =
                        Codec.write(new Type[] {ErrorCode.class, String.class}, code, Failures.describe(cause));
                pipe.send(new Pipe.Message(Pipe.Kind.FAILURE, call.id(), failure));
            }
        } catch (IOException | IllegalAccessException e) {
            die(e);
        }
    }

    /** A lost device takes its process with it, because only a new one can use some drivers again. */
    private void die(Throwable cause) {
        try {
            pipe.send(new Pipe.Message(
                    Pipe.Kind.LAST_WORDS, 0, Failures.describe(cause).getBytes(UTF_8)));
        } catch (IOException parentHasGone) {
            // There is no one to tell.
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
