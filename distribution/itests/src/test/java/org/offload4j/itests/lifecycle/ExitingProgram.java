package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.itests.support.Checkout;

/** A program that closes nothing before its JVM exits. Its last hook prints {@link #CLEAN} if the teardown was. */
final class ExitingProgram {
    static final String READY = "ready";
    static final String CLEAN = "clean";

    enum Ending {
        MAIN_RETURNS,
        SYSTEM_EXIT,
        /** A hook of the user's closes everything while the runtime's own hook is at work. */
        HOOK_CLOSES_MEANWHILE,
        /** A hook of the user's closes everything after the driver has gone. */
        HOOK_CLOSES_LATE,
        /** A kernel is still running, and always will be. */
        ENDLESS_KERNEL,
        /** The setting {@code exit.teardown} is off. On SIGTERM, a hook of the user's works on and then closes. */
        HOOK_SAVES,
        SIGTERM;

        boolean isSignalled() {
            return this == SIGTERM || this == HOOK_SAVES;
        }
    }

    private ExitingProgram() {}

    public static void main(String[] arguments) throws Exception {
        Ending ending = Ending.valueOf(arguments[0]);
        Offload offload = Offload.open();
        offload.backends().install(Checkout.jar("distribution/test-backend"));
        List<Workload> work = new ArrayList<>();
        if (ending == Ending.ENDLESS_KERNEL) {
            new Workload(offload.device("test")).leavePending(new Hold());
        } else {
            work.addAll(Workload.onTestBackend(offload, new Hold()));
        }
        work.add(new Workload(offload.device("host")));
        assertThat(shutdownHooks()).hasSize(ending == Ending.HOOK_SAVES ? 0 : 1);
        Steps steps = new Steps();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> atExit(ending, offload, work, steps)));
        IO.println(READY);
        if (ending.isSignalled()) {
            Thread.currentThread().join();
        } else if (ending == Ending.SYSTEM_EXIT) {
            System.exit(0);
        }
    }

    /** The hooks of everyone but the JDK, whose logging has one. The JDK has no API that lists them. */
    private static List<Thread> shutdownHooks() throws ReflectiveOperationException {
        Field hooks = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
        hooks.setAccessible(true);
        return ((Map<?, ?>) hooks.get(null))
                .keySet().stream()
                        .map(Thread.class::cast)
                        .filter(hook -> !hook.getName().equals("Logging-Cleaner"))
                        .toList();
    }

    private static void atExit(Ending ending, Offload offload, List<Workload> work, Steps steps) {
        if (ending == Ending.ENDLESS_KERNEL) {
            until("the host has ended", () -> steps.of("host").contains(Step.PLUGIN_DEINITIALISED));
            assertThat(steps.of("test")).contains(Step.QUARANTINED).doesNotContain(Step.MEMORY_FREED);
            assertThat(DriverRecord.deinits()).isZero();
            IO.println(CLEAN);
            return;
        }
        if (ending == Ending.HOOK_SAVES) {
            // The first one's queue is held until the teardown drains it.
            work.subList(1, work.size()).forEach(Workload::assertWorks);
            offload.close();
        }
        if (ending == Ending.HOOK_CLOSES_MEANWHILE) {
            work.forEach(Workload::close);
            offload.close();
        }
        until(
                "both backends have ended",
                () -> Stream.of("test", "host").allMatch(name -> steps.of(name).contains(Step.PLUGIN_DEINITIALISED)));
        if (ending == Ending.HOOK_CLOSES_LATE) {
            assertThatThrownBy(work.getLast()::assertWorks).hasMessageContaining("exit.teardown=off");
            work.forEach(Workload::close);
            offload.close();
            work.forEach(stale -> stale.assertRevoked(ErrorCode.UNINITIALISED));
        }
        DriverRecord.assertFreedThenDeinitialised();
        assertThat(steps.of("test")).isEqualTo(Steps.STOP);
        IO.println(CLEAN);
    }
}
