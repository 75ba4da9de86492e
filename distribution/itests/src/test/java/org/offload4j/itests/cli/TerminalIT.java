package org.offload4j.itests.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** The interactive shell, in a real terminal. */
class TerminalIT extends InFolder {
    private Command tmux(String... arguments) {
        ProcessBuilder process = Command.offloadProcess(folder);
        process.command(
                "tmux", "-f", "/dev/null", "-S", folder.resolve("socket").toString());
        process.command().addAll(List.of(arguments));
        return Command.run(process);
    }

    private void type(String keys, String key, String expected) {
        tmux("send-keys", "-l", keys);
        tmux("send-keys", key);
        expect(expected);
    }

    private void expect(String text) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(
                        () -> assertThat(tmux("capture-pane", "-p").out()).contains(text));
    }

    @Test
    void tabCompletesAndControlCEndsOnlyTheCommand() throws IOException {
        Command.assumeInstalled("tmux");
        Path endless = Files.writeString(folder.resolve("endless.c"), """
        #include <offload.h>
        #include <unistd.h>
        OFFLOAD_KERNEL(endless, void) {
            if (write(1, "running\\n", 8) > 0) while (access("endless.c", F_OK) == 0) usleep(1000);
        }
        """);

        try {
            tmux(
                    "new-session",
                    "-d",
                    "-x",
                    "150",
                    "-y",
                    "50",
                    "sh",
                    "-c",
                    "trap : INT; \"$0\" shell; echo status $?; cat",
                    Checkout.file("offload").toString());
            expect("offload>");
            type("run sax", "Tab", "run saxpy.c");
            type("saxpy 3 2 1,2,3 10,20,30 --dev", "Tab", "--device");
            type("ho", "Tab", "--device host:0");
            type("", "Enter", SAXPY_RESULT + "offload>");
            type("run endless.c endless", "Enter", "running");
            type("", "C-c", "offload: interrupted");
            Files.delete(endless);
            type("offload:unin", "Tab", "offload:uninstall");
            type("ho", "Tab", "offload:uninstall host");
            type("", "Enter", "host is uninstalled\noffload>");

            type("devices", "Enter", "no devices\noffload>");
            type("", "C-d", "status 0");
        } finally {
            tmux("kill-server");
        }
    }
}
