package org.offload4j.itests.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.offload4j.Offload;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.Jars;
import org.offload4j.itests.support.Job;
import org.offload4j.itests.support.SystemProperty;
import org.offload4j.testbackend.control.TestDriver;

/** An operator reaches an application that is running. */
class AttachIT extends InFolder {
    @Test
    void commandsRunInTheApplicationWithTheCallersPaths() throws IOException {
        Path socket = folder.resolve("app.sock");
        Path jar = Jars.with(Checkout.jar("bundles/host"), "Bundle-Version", "2.0.0", folder)
                .getFileName();
        try (var _ = SystemProperty.set("socket", socket);
                Offload offload = Offload.open()) {
            assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(socket)))
                    .isEqualTo("rw-------");
            Job job = new Job(offload.device("host"));
            offload.device("host").allocate(77).keepInPlace();

            Command refused = offload("--attach", "app.sock", "reload", "host");
            Command forced = offload(
                    "--attach",
                    "app.sock",
                    "-c",
                    "reload host " + jar + " --force --timeout 30; run saxpy.c saxpy 3 2 1,2,3 10,20,30");

            assertThat(refused.status()).isOne();
            assertThat(refused.err()).hasLineCount(1).contains("application/1", "77 bytes");
            assertThat(forced.status()).isZero();
            assertThat(forced.out())
                    .contains("revoked a buffer", SAXPY_RESULT)
                    .containsPattern("reloaded host 2.0.0: paused for [\\d.]+ ms, moved 5.7 MiB");
            job.verify();
            assertThat(listeningOn(socket).err()).contains("another process is listening");
            assertThat(offload("--attach", "app.sock", "shell").err()).contains("usage");
        }
        assertThat(socket).doesNotExist();
        assertThat(offload("--attach", "app.sock", "devices").err())
                .hasLineCount(1)
                .contains("cannot attach to app.sock", "OFFLOAD_SOCKET");
    }

    @Test
    void aStaleSocketIsReplacedAndAFileIsNot() throws IOException {
        Path stale = folder.resolve("stale.sock");
        try (var channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            channel.bind(UnixDomainSocketAddress.of(stale));
        }
        assertThat(listeningOn(stale).status()).isZero();
        assertThat(listeningOn(folder.resolve("saxpy.c")).err()).hasLineCount(1).contains("not a socket");
        assertThat(folder.resolve("saxpy.c")).isNotEmptyFile();
    }

    @Test
    void aLongSaveShowsItsProgress() {
        Path socket = folder.resolve("app.sock");
        TestDriver.reset();
        try (var _ = SystemProperty.set("socket", socket);
                Offload offload = Offload.open()) {
            offload.backends().install(Checkout.jar("distribution/test-backend"));
            offload.device("test").allocate(65 << 20);
            TestDriver.intercept("DriverQueue.readNow", call -> {
                Thread.sleep(((MemorySegment) call.arguments()[1]).byteSize() < 64 << 20 ? 1500 : 0);
                return call.proceed();
            });

            assertThat(offload("--attach", "app.sock", "reload", "test").out())
                    .containsSubsequence("test: saved 64 of 65 MiB", "moved 65.0 MiB");
        } finally {
            TestDriver.reset();
        }
    }

    @Test
    void badArgumentsAreNamed() throws IOException {
        assertEachFails(
                "reload",
                "an argument is missing",
                "reload host a b",
                "too many",
                "reload host --now",
                "unknown option --now",
                "reload host --timeout soon",
                "number of seconds",
                "reload host absent.jar",
                "absent.jar",
                "reload other",
                "no backend other");
    }

    private Command listeningOn(Path socket) {
        ProcessBuilder process = Command.offloadProcess(folder, "devices");
        process.environment().put("OFFLOAD_SOCKET", socket.toString());
        return Command.run(process);
    }
}
