package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.internal.LifecycleLog.Step;
import org.offload4j.itests.exam.ExamContainer;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.launch.Framework;

/** Runs outside the container, since a probe would stop with the framework. */
class FrameworkShutdownIT {
    @AfterEach
    void resetDriver() {
        TestDriver.reset();
    }

    @Test
    void shutdownFreesBeforeDeinitOnEveryBackend() throws Exception {
        try (ExamContainer container = new ExamContainer();
                Hold hold = new Hold()) {
            TestDriver.reset();
            Offload offload = new Bundles(container.context()).offload();
            Workload host = new Workload(offload.device("host"));
            List<Workload> work = Workload.onTestBackend(offload, hold);
            Framework framework = container.context().getBundle().adapt(Framework.class);
            Steps steps = new Steps();

            framework.stop();
            assertThat(framework.waitForStop(0).getType()).isEqualTo(FrameworkEvent.STOPPED);

            DriverRecord.assertFreedThenDeinitialised();
            assertThat(hold.hasKernelEnded()).isTrue();
            assertThat(steps.of("test")).isEqualTo(Steps.STOP);
            assertThat(steps.of("host"))
                    .startsWith(Steps.DETACH.toArray(Step[]::new))
                    .endsWith(Step.PLUGIN_DEINITIALISED);
            work.forEach(stale -> stale.assertRevoked(ErrorCode.UNINITIALISED));
            host.assertRevoked(ErrorCode.UNINITIALISED);
        }
    }
}
