package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.offload4j.BackendInfo;
import org.offload4j.BackendInfo.State;
import org.offload4j.Backends;
import org.offload4j.itests.exam.InsideFelix;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;

/** A test that runs as a bundle, beside the host and test backends, and fails if the SPI's contract is broken. */
@ExtendWith(InsideFelix.class)
abstract class LifecycleFixture {
    final Hold hold = new Hold();
    Bundles bundles;

    @BeforeEach
    final void enter() {
        bundles = new Bundles(FrameworkUtil.getBundle(getClass()).getBundleContext());
        TestDriver.reset();
        assertThat(backends().list()).extracting(BackendInfo::state).containsExactly(State.ACTIVE, State.ACTIVE);
    }

    @AfterEach
    final void leave() {
        hold.release();
        List<String> violations = TestDriver.violations();
        TestDriver.reset();
        assertThat(violations).isEmpty();
    }

    /** Loads the runtime anew with the shortest drain time, for a test that waits for a quarantine. */
    final void reloadRuntimeWithShortDrain() throws BundleException {
        try (var _ = SystemProperty.set("drain.millis", 100)) {
            bundles.runtime().update();
        }
    }

    final Backends backends() {
        return bundles.offload().backends();
    }

    /** What the runtime says of the test backend. */
    final BackendInfo info() {
        return backends().list().stream()
                .filter(backend -> backend.name().equals("test"))
                .findFirst()
                .orElseThrow();
    }

    final Workload load(String device) {
        return new Workload(bundles.offload().device(device));
    }

    final List<Workload> loadTestBackend() {
        return Workload.onTestBackend(bundles.offload(), hold);
    }
}
