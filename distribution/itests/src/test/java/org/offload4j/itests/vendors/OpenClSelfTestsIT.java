package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** The conformance suite on other drivers than Debian's PoCL, which only CI installs. */
@Timeout(value = 8, unit = TimeUnit.MINUTES)
class OpenClSelfTestsIT {
    @TempDir
    Path folder;

    @Test
    void intelsDriverForCpusPasses() {
        // The JVM would otherwise load the system's older C++ library first.
        Path library = Checkout.file(".build/intel-opencl/lib/libstdc++.so.6");
        assertPasses("intel-opencl", Map.of("LD_PRELOAD", library.toString()));
    }

    @Test
    void aCurrentPoclPasses() {
        assertPasses("pocl-7", Map.of());
    }

    private void assertPasses(String driver, Map<String, String> environment) {
        Path vendors = Command.assumePresent(Checkout.file(".build/" + driver + "/etc/OpenCL/vendors"));
        ProcessBuilder process = Command.offloadProcess(folder, "selftest", "opencl");
        process.environment().put("OFFLOAD_OPENCL_LIBRARY", "libOpenCL.so.1");
        process.environment().put("OCL_ICD_VENDORS", vendors.toString());
        process.environment().putAll(environment);
        assertThat(Command.run(process).out())
                .containsPattern("\n[6-9]\\d passed, 0 failed")
                .doesNotContain("lacks double", "lacks 64-bit");
    }
}
