package org.offload4j.itests.ops;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.itests.support.EveryDevice;
import org.offload4j.ops.Ops;

/** The prebuilt images run on the host and the stand-ins, and the source on PoCL. */
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class ResultsIT extends EveryDevice {
    /** Two types have both widths and both kinds of number, which is enough where a compiler or an emulation is slow. */
    private static List<Numbers> typesFor(String device) {
        return device.equals("host") ? List.of(Numbers.values()) : List.of(Numbers.FLOAT, Numbers.LONG);
    }

    @ParameterizedTest
    @MethodSource(DEVICES)
    void everyOperationGivesWhatJavaGives(String device) {
        try (DeviceQueue queue = offload.device(device).newQueue();
                Ops ops = Ops.on(queue)) {
            boolean onCpu = device.matches("host|opencl");
            for (Numbers type : typesFor(device)) {
                Oracle oracle = new Oracle(queue, ops, type);
                for (int n : onCpu ? new int[] {0, 1, 2, 33, 16_384, 70_001} : new int[] {0, 1, 4_200}) {
                    oracle.checkAll(n);
                }
                oracle.checkMatrices();
                if (onCpu) {
                    oracle.product(260, 530, 3);
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"opencl", "cuda", "amdgpu"})
    void randomNumbersAreTheSameOnEveryDevice(String device) {
        for (Class<?> type : List.of(float[].class, double[].class)) {
            assertThat(drawn(device, type)).isEqualTo(drawn("host", type));
        }
    }

    private static List<Number> drawn(String device, Class<?> type) {
        try (DeviceQueue queue = offload.device(device).newQueue();
                Ops ops = Ops.on(queue);
                DeviceBuffer<?> out = queue.device().allocate(type, 4000)) {
            ops.uniform(out.slice(0, 500), -5, (1L << 32) - 250);
            ops.normal(out.slice(500, 3500), 1L << 40);
            return Numbers.list(queue.download(out));
        }
    }
}
