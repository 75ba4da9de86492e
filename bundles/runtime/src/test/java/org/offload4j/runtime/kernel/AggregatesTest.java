package org.offload4j.runtime.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.runtime.device.Owner;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.KernelSymbol;
import org.offload4j.runtime.image.Target;
import org.offload4j.runtime.testing.Rig;
import org.offload4j.spi.ArgumentLayout;

class AggregatesTest {
    private static final List<Parameter> PARAMETERS = List.of(
            new Parameter("box[9]", ScalarType.OPAQUE, false, false),
            new Parameter("n", ScalarType.INT32, false, false),
            new Parameter("step[3]", ScalarType.INT16, false, false));

    @Test
    void theBytesFollowTheLastParameterInWholeWords() throws Scalars.Mismatch {
        Aggregates aggregates = new Aggregates(PARAMETERS);
        long[] values = new long[aggregates.words()];

        values[0] = aggregates.put(0, MemorySegment.ofArray(new byte[] {1, 0, 0, 0, 0, 0, 0, 0, 2}), values);
        values[2] = aggregates.put(2, MemorySegment.ofArray(new short[] {3, 4, 5, 0}), values);

        assertThat(values).containsExactly(3, 0, 5, 1, 2, 0x5_0004_0003L);
    }

    @Test
    void aBackendThatKnowsNothingOfThemIsNotGivenOne() {
        KernelSymbol k = new KernelSymbol("k", "k", true, PARAMETERS, false, Optional.empty(), ArgumentLayout.UNKNOWN);
        Image image = new Image(new Target.Unusable("none"), new byte[0], Map.of("k", k), Map.of(), Set.of());
        LoadedProgram program = new Rig().slot.programs().load(new Owner("test"), "k.ptx", image);

        assertThatThrownBy(() -> program.kernel("k")).hasMessageEndingWith("passes no structure by value");
    }
}
