package org.offload4j.itests.support;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.offload4j.Offload;

/** For tests that run on the host, on PoCL, and on the two stand-ins that execute GPU code. */
public abstract class EveryDevice {
    protected static final String DEVICES = "org.offload4j.itests.support.EveryDevice#devices";

    protected static Offload offload;
    private static final Deque<AutoCloseable> OPEN = new ArrayDeque<>();

    protected static List<String> devices() {
        return List.of("host", "opencl", "cuda", "amdgpu");
    }

    @BeforeAll
    static void open() throws IOException {
        Command.assumeInstalled("ld.lld-22");
        Command.assumePresent(Path.of("/usr/include/hsa/hsa_ext_amd.h"));
        Command.assumePresent(Path.of("/etc/OpenCL/vendors/pocl.icd"));
        OPEN.push(SystemProperty.set("opencl.library", "libOpenCL.so.1"));
        OPEN.push(new StandIn(Vendor.CUDA));
        OPEN.push(new StandIn(Vendor.AMDGPU));
        offload = Offload.open();
        OPEN.push(offload);
    }

    @AfterAll
    static void close() throws Exception {
        while (!OPEN.isEmpty()) {
            OPEN.pop().close();
        }
    }
}
