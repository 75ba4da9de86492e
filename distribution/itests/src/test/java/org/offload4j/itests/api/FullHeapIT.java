package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

class FullHeapIT {
    @Test
    void hostQueuesGoOnWhileTheJavaHeapIsFull(@TempDir Path folder) {
        Path program = Checkout.file("distribution/itests/src/test/programs/FullHeap.java");
        ProcessBuilder process = Command.offloadProcess(folder, "java", program.toString());
        // The optimising compiler would have the threads allocate strings, which they can do without.
        process.environment().put("OFFLOAD_JAVA_OPTIONS", "-Xmx32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1");
        process.environment().put("OFFLOAD_AOT", "off");

        Command result = Command.run(process);

        assertThat(result.out()).as(result.err()).isEqualTo("1 [21100, 21100, 21100, 21100]\n".repeat(2) + "0 bytes\n");
        assertThat(result.status()).isZero();
    }
}
