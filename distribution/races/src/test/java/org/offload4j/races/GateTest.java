package org.offload4j.races;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.runtime.concurrent.Gate;

class GateTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void noOneIsInsideOnceItHasDrained(boolean pausing) {
        Race.check(() -> {
            Gate gate = new Gate();
            AtomicBoolean alone = new AtomicBoolean();
            AtomicBoolean met = new AtomicBoolean();
            Runnable caller = () -> {
                if (gate.tryEnter()) {
                    met.compareAndSet(false, alone.get());
                    gate.exit();
                }
            };
            return Race.of(caller, caller, () -> {
                        if (pausing) {
                            gate.pause();
                        } else {
                            gate.close();
                        }
                        alone.set(gate.isDrained());
                    })
                    .then(() -> {
                        assertFalse(met.get());
                        assertTrue(gate.isDrained());
                    });
        });
    }

    @Test
    void resumingNeverOpensAClosedGate() {
        Race.check(() -> {
            Gate gate = new Gate();
            gate.pause();
            return Race.of(gate::resume, gate::close).then(() -> {
                assertFalse(gate.tryEnterPaused());
                assertTrue(gate.isDrained());
            });
        });
    }
}
