package org.offload4j.itests.ops;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.KernelFaultException;
import org.offload4j.KernelSource;
import org.offload4j.OffloadKernel;
import org.offload4j.Program;
import org.offload4j.Work;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.EveryDevice;
import org.offload4j.ops.Ops;

/** Checked mode on each kind of device: it finds stray writes, and none in the operations or in Java kernels. */
class CheckedIT extends EveryDevice {
    /** An extension runs before the superclass opens the runtime. */
    @RegisterExtension
    static final BeforeAllCallback CHECK = _ -> System.setProperty("offload4j.check", "on");

    @AfterAll
    static void clearSetting() {
        System.clearProperty("offload4j.check");
    }

    static final class InJava {
        @OffloadKernel
        static void normalise(float[] x, float[] y, float[] sum) {
            Work.sum(x.length, i -> x[i], sum);
            Work.forEach(x.length, i -> y[i] = x[i] / sum[0]);
        }
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void theOperationsWriteOnlyWhatTheyShould(String device) {
        try (DeviceQueue queue = offload.device(device).newQueue();
                Ops ops = Ops.on(queue)) {
            assertThat(queue.download(queue.device().allocate(double[].class, 3)))
                    .containsOnly(Double.NaN);
            for (Numbers type : device.equals("host") ? List.of(Numbers.values()) : List.of(Numbers.FLOAT)) {
                Oracle oracle = new Oracle(queue, ops, type);
                oracle.checkAll(33);
                oracle.checkAll(device.matches("host|opencl") ? 70_001 : 4_200);
                oracle.checkMatrices();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl", "cuda"})
    void strayWritesAreFound(String device) {
        try (DeviceQueue queue = offload.device(device).newQueue();
                Program stray = queue.device().compile(Checkout.kernel("stray.c"))) {
            var canvas = queue.upload(new float[64]);
            var neighbour = queue.upload(new float[64]);
            assertThatThrownBy(() -> queue.run(stray.kernel("paint"), Grid.of(128), 0, 128, canvas))
                    .isInstanceOf(KernelFaultException.class)
                    .hasMessageContainingAll("paint", "canvas", "elements 64 to 127");
            assertThat(queue.download(neighbour)).containsOnly(0);
            assertThatThrownBy(() -> queue.run(stray.kernel("scribble"), Grid.of(1), 5, neighbour))
                    .hasMessageContainingAll("element 5 ", "is const");
        }
    }

    @Test
    void aKernelWithoutOffloadHIsCheckedToo() {
        try (DeviceQueue queue = offload.device("opencl").newQueue()) {
            Kernel plain = queue.device()
                    .compile(KernelSource.text("k.cl", "kernel void k(global int *out) { out[get_global_id(0)] = 1; }"))
                    .kernel("k");
            var out = queue.upload(new int[3]);
            queue.run(plain, Grid.of(3), out);
            assertThatThrownBy(() -> queue.run(plain, Grid.of(4), out)).hasMessageContainingAll("element 3 ", "out");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl"})
    void aKernelInJavaKeepsItsResultsAndItsExceptions(String device) {
        try (DeviceQueue queue = offload.device(device).newTimedQueue();
                Program program = queue.device().compile(InJava.class)) {
            Kernel normalise = program.kernel("normalise");
            var x = queue.upload(new float[] {1, 3});
            var sum = queue.upload(new float[1]);
            assertThat(queue.launch(normalise, Grid.of(2), x, x, sum).elapsed()).isPositive();
            assertThat(queue.download(x)).containsExactly(0.25f, 0.75f);
            assertThatThrownBy(() -> queue.run(normalise, Grid.of(2), x, x.slice(0, 1), sum))
                    .hasCauseInstanceOf(ArrayIndexOutOfBoundsException.class);
        }
    }
}
