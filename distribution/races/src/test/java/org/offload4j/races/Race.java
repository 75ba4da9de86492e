package org.offload4j.races;

import java.lang.reflect.Method;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;

/** Some actions that each run on a thread of their own, and a check of what they leave. */
public record Race(List<Runnable> actors, Runnable outcome) {
    private static final int INTERLEAVINGS = Integer.getInteger("interleavings", 300);

    /**
     * Lincheck rewrites classes during the first interleaving. On a busy machine that outlasts its usual 30 seconds, after
     * which it reports a hang. It finds real deadlocks and livelocks without a clock.
     */
    private static final long TIMEOUT_MILLIS = 600_000;

    public static Race of(Runnable... actors) {
        return new Race(List.of(actors), () -> {});
    }

    public Race then(Runnable check) {
        return new Race(actors, check);
    }

    /** Has Lincheck try the interleavings of fresh races. Their threads switch at every shared read and write. */
    public static void check(Supplier<Race> races) {
        Run.races = races;
        try {
            Method act = Run.class.getMethod("act", int.class);
            List<List<Actor>> threads = IntStream.range(0, races.get().actors().size())
                    .mapToObj(i -> List.of(new Actor(act, List.of(i))))
                    .toList();
            Actor verify = new Actor(Run.class.getMethod("verify"), List.of());
            new ModelCheckingOptions()
                    .iterations(0)
                    .addCustomScenario(new ExecutionScenario(List.of(), threads, List.of(), verify))
                    .invocationsPerIteration(INTERLEAVINGS)
                    .invocationTimeout$lincheck(TIMEOUT_MILLIS)
                    .minimizeFailedScenario(false)
                    .verifier(EpsilonVerifier.class)
                    .check(Run.class);
        } catch (NoSuchMethodException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    /** Lincheck makes one for each interleaving. */
    public static final class Run {
        private static Supplier<Race> races;

        private final Race race = races.get();
        private Throwable thrown;

        @Operation
        public void act(int actor) {
            try {
                race.actors().get(actor).run();
            } catch (RuntimeException | AssertionError e) {
                thrown = e;
            }
        }

        @Validate
        public void verify() {
            if (thrown != null) {
                throw new AssertionError(thrown);
            }
            race.outcome().run();
        }
    }
}
