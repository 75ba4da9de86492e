package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.offload4j.Device;
import org.offload4j.Offload;
import org.offload4j.itests.exam.ExamContainer;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.StandIn;
import org.offload4j.itests.support.Vendor;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/** LLVM's VE plugin destroyed its processes and then freed its cached blocks. Here no way of leaving can do that. */
class VeOrderIT {
    /** The stand-in's digits: memory, then the context, then the process. */
    private static final long RIGHT_ORDER = 123;

    enum Leaving {
        STOP,
        UNINSTALL,
        UPDATE,
        FRAMEWORK_SHUTDOWN
    }

    @ParameterizedTest
    @EnumSource(Leaving.class)
    void everyFreeComesBeforeTheContextAndTheProcessGo(Leaving leaving) throws Exception {
        try (StandIn driver = new StandIn(Vendor.VE)) {
            try (ExamContainer container = new ExamContainer();
                    InputStream update = Files.newInputStream(Vendor.VE.jar())) {
                BundleContext context = container.context();
                Bundle bundle = context.installBundle(Vendor.VE.jar().toUri().toString());
                bundle.start();
                Device device = context.getService(context.getServiceReference(Offload.class))
                        .device("ve");
                device.newQueue().upload(new int[100]);
                device.allocate(8 << 20).close();
                assertThat(device.memory()).matches(memory -> memory.liveBytes() > 0 && memory.cachedBytes() > 0);
                switch (leaving) {
                    case STOP -> bundle.stop();
                    case UNINSTALL -> bundle.uninstall();
                    case UPDATE -> bundle.update(update);
                    case FRAMEWORK_SHUTDOWN ->
                        assertThat(driver.calls("veo_free_mem")).isZero();
                }
                assertThat(driver.calls("veo_proc_destroy")).isEqualTo(leaving == Leaving.FRAMEWORK_SHUTDOWN ? 0 : 1);
            }
            assertThat(driver.get("order")).isEqualTo(RIGHT_ORDER);
            assertThat(driver.calls("veo_free_mem"))
                    .isEqualTo(driver.calls("veo_alloc_mem"))
                    .isEqualTo(2);
        }
    }

    @Test
    void soItDoesWhenTheJvmExits(@TempDir Path folder) {
        ProcessBuilder process = Command.offloadProcess(
                folder,
                "java",
                Checkout.file("distribution/itests/src/test/programs/LeaveOpen.java")
                        .toString());
        process.environment()
                .putAll(Map.of("OFFLOAD_VE_LIBRARY", Vendor.VE.library().toString(), "STAND_IN_REPORT", "1"));
        assertThat(Command.run(process)).isEqualTo(new Command(0, "order " + RIGHT_ORDER + ", live 0\n", ""));
    }
}
