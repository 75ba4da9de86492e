package org.offload4j.itests.lifecycle;

import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * What a thread of the chaos test does, and so which errors the other threads can cause it. Only the three stand-in drivers
 * are made to fail, so the host, the test backend and OpenCL may lose a race, but never report a driver's failure.
 */
enum ChaosRole {
    /** It uses devices. */
    WORKER {
        @Override
        boolean canSee(OffloadException e, boolean runtimeReplaced) {
            return switch (e.code()) {
                case UNINITIALISED -> true;
                case CLOSED -> runtimeReplaced;
                case NOT_FOUND -> says(e, "no device");
                case DEVICE_REMOVED -> says(e, "its backend stopped|forced reload");
                case BUSY -> says(e, "reload");
                case BACKEND_FAILURE, DEVICE_LOST, OUT_OF_MEMORY -> says(e, FROM_A_STAND_IN);
                default -> false;
            };
        }
    },

    /** It installs, starts, reloads, stops and uninstalls backends, as do others. */
    OPERATOR {
        @Override
        boolean canSee(OffloadException e, boolean runtimeReplaced) {
            return switch (e.code()) {
                case UNINITIALISED -> true;
                case CLOSED -> runtimeReplaced;
                case NOT_FOUND -> says(e, "no backend");
                case INVALID_ARGUMENT -> says(e, "is already installed");
                case BUSY -> says(e, LOST_RACE + "|already being reloaded|it is stopping|cannot move|has not ended");
                case BACKEND_FAILURE, DEVICE_REMOVED ->
                    says(e, LOST_RACE + "|" + FROM_A_STAND_IN + "|" + OF_A_STAND_IN)
                            || causes(e).anyMatch(ChaosRole::isFromFelix);
                case DEVICE_LOST, OUT_OF_MEMORY -> says(e, OF_A_STAND_IN);
                default -> false;
            };
        }
    },

    /** A worker whose backend's process is killed. */
    WORKER_OF_A_CHILD {
        @Override
        boolean canSee(OffloadException e, boolean runtimeReplaced) {
            return (e.code() == ErrorCode.DEVICE_LOST && says(e, KILLED))
                    || says(e, "no backend offers a device")
                    || WORKER.canSee(e, runtimeReplaced);
        }
    },

    OPERATOR_OF_A_CHILD {
        @Override
        boolean canSee(OffloadException e, boolean runtimeReplaced) {
            return says(e, KILLED) || OPERATOR.canSee(e, runtimeReplaced);
        }
    };

    private static final String KILLED = "its process died of signal 9";

    /** CUDA's and HSA's stand-ins name themselves. libveo has no messages, so these are the backend's. */
    private static final String FROM_A_STAND_IN = "an error of the stand-in|libveo|the card|memory on ve:";

    /** A failed call can also make a stand-in's backend start without a device, for which there are many wordings. */
    private static final String OF_A_STAND_IN = "backend (cuda|amdgpu|ve)\\b";

    /** Another thread has stopped, started or replaced the same bundle, or the runtime's. */
    private static final String LOST_RACE = "stopped meanwhile|someone else is changing|has been shut down"
            + "|its memory manager (did not stop|did not start|is not active)"
            + "|another bundle already provides|work from before the runtime's restart";

    /** @param runtimeReplaced whether the runtime has stopped since the action began, which closes all its scopes */
    abstract boolean canSee(OffloadException e, boolean runtimeReplaced);

    /** Throws unless the chaos can have caused an error. */
    final void assertCanSee(OffloadException e, boolean runtimeReplaced) {
        assertNoBugInside(e);
        if (!canSee(e, runtimeReplaced)) {
            throw new AssertionError("nothing that the test does can give a " + this + " this " + e.code(), e);
        }
    }

    /** A bug of ours must not pass for a driver's failure or a lost race by being wrapped. */
    static void assertNoBugInside(Throwable thrown) {
        causes(thrown)
                .filter(cause -> !(cause instanceof OffloadException) && !isFromFelix(cause))
                .forEach(cause -> {
                    throw new AssertionError("a bug is wrapped in " + thrown, cause);
                });
    }

    private static Stream<Throwable> causes(Throwable thrown) {
        Stream<Throwable> inner =
                Stream.concat(Stream.ofNullable(thrown.getCause()), Stream.of(thrown.getSuppressed()));
        return Stream.concat(Stream.of(thrown), inner.flatMap(ChaosRole::causes));
    }

    /** Whether it is a refusal by Felix, and not something that our own code has thrown. */
    private static boolean isFromFelix(Throwable thrown) {
        return (thrown instanceof IllegalStateException
                        || !(thrown instanceof RuntimeException || thrown instanceof Error))
                && Stream.of(thrown.getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .filter(name -> name.startsWith("org."))
                        .findFirst()
                        .filter(name -> name.startsWith("org.apache.felix."))
                        .isPresent();
    }

    private static boolean says(OffloadException e, String regex) {
        return Pattern.compile(regex).matcher(e.getMessage()).find();
    }
}
