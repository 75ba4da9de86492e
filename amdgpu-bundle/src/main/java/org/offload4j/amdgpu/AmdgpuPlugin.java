package org.offload4j.amdgpu;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.offload4j.OffloadException;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.DeviceDriver;
import org.offload4j.spi.Plugin;
import org.offload4j.spi.Releases;

/** Offers every GPU agent that can run kernels. */
public final class AmdgpuPlugin extends Plugin {
    private @Nullable HsaRuntime runtime;

    @Override
    protected List<DeviceDriver> init() throws BackendUnavailableException {
        HsaRuntime hsa = HsaRuntime.open();
        runtime = hsa;
        try {
            return findDevices(hsa);
        } catch (Throwable e) {
            try {
                deinit();
            } catch (OffloadException second) {
                e.addSuppressed(second);
            }
            throw e;
        }
    }

    private static List<DeviceDriver> findDevices(HsaRuntime hsa) throws BackendUnavailableException {
        List<Cpu> cpus = new ArrayList<>();
        List<Gpu> gpus = new ArrayList<>();
        for (long agent : hsa.list(HsaFunction.hsa_iterate_agents)) {
            long type = hsa.get(HsaFunction.hsa_agent_get_info, agent, Hsa.HSA_AGENT_INFO_DEVICE);
            if (type == Hsa.HSA_DEVICE_TYPE_CPU) {
                Cpu.query(hsa, agent).ifPresent(cpus::add);
            } else if (type == Hsa.HSA_DEVICE_TYPE_GPU) {
                Gpu.query(hsa, agent).ifPresent(gpus::add);
            }
        }
        if (gpus.isEmpty() || cpus.isEmpty()) {
            throw new BackendUnavailableException("the HSA runtime finds no usable GPU"
                    + (System.getenv("ROCR_VISIBLE_DEVICES") == null ? "" : "; ROCR_VISIBLE_DEVICES is set"));
        }
        hsa.handleFaults();
        long ticksPerSecond = hsa.get(HsaFunction.hsa_system_get_info, Hsa.HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY);
        return gpus.stream()
                .<DeviceDriver>map(gpu -> new AmdgpuDevice(hsa, cpus.getFirst(), gpu, gpus, ticksPerSecond))
                .toList();
    }

    @Override
    protected void deinit() {
        Releases releases = new Releases();
        releases.attempt(() -> requireNonNull(runtime).call(HsaFunction.hsa_shut_down));
        releases.throwIfAny();
    }
}
