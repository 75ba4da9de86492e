package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Command;

/** The launcher deletes a cache that the JVM was given and has refused, so a file that stays was used or not offered. */
class AotCacheIT {
    @TempDir
    Path home;

    private Archive archive;

    /** One test, because a training takes seconds. */
    @Test
    void isMadeInTheBackgroundAndNeverSpoilsARun() throws Exception {
        archive = Archive.unpack(home);
        // At the lowest priority, the training would starve on a busy machine.
        Path nice = Files.createDirectory(home.resolve("shims")).resolve("nice");
        Files.writeString(nice, "#!/bin/sh\nshift 2\nexec \"$@\"\n");
        assertThat(nice.toFile().setExecutable(true)).isTrue();
        Path folder = home.resolve(".cache/offload4j/aot");
        var other = CompletableFuture.runAsync(() -> assertRunsQuietly(archive.saxpy(home)));
        assertRunsQuietly(archive.saxpy(home));
        other.join();
        await().atMost(Duration.ofMinutes(2)).until(() -> !files(folder).equals(List.of("lock")));

        Path cache = Path.of(Command.run(archive.offload(home, "warm-up")).out().strip());
        assertThat(files(folder)).containsExactly(cache.getFileName().toString(), "lock");
        // As when a container's image is unpacked.
        replaceJar(0);
        assertThat(Command.run(archive.offload(home, "warm-up")).out().strip()).isEqualTo(cache.toString());
        assertRunsQuietly(archive.saxpy(home));
        assertThat(cache).exists();

        // As if another process were training, so that this test starts no more of that.
        Process trainer = new ProcessBuilder("flock", "lock", "sh", "-c", "echo; cat")
                .directory(folder.toFile())
                .start();
        try (var input = trainer.getOutputStream()) {
            assertThat(trainer.getInputStream().read()).isEqualTo('\n');
            survivesDamage(cache);
        }
        assertThat(trainer.waitFor()).isZero();
    }

    private void survivesDamage(Path cache) throws IOException {
        byte[] bytes = Files.readAllBytes(cache);
        byte[] truncated = Arrays.copyOf(bytes, bytes.length / 2);
        Arrays.fill(bytes, bytes.length / 4, bytes.length / 4 + 4096, (byte) 0x55);
        for (byte[] damaged : List.of(bytes, truncated)) {
            Files.deleteIfExists(cache);
            Files.write(cache, damaged);
            assertRunsQuietly(archive.saxpy(home));
            assertThat(cache).doesNotExist();
        }

        Files.write(cache, truncated);
        ProcessBuilder withoutSharing = archive.saxpy(home);
        withoutSharing.environment().put("OFFLOAD_JAVA_OPTIONS", "-Xshare:off");
        assertRunsQuietly(withoutSharing);

        // An upgrade in place can leave a jar's size and date as they were.
        replaceJar(1);
        assertRunsQuietly(archive.saxpy(home));
        assertThat(cache).exists();
    }

    /** Gives a jar a new file of the same size and date, and changes the time of its first entry. */
    private void replaceJar(int change) throws IOException {
        Path jar = archive.file("lib/offload4j-api.jar");
        byte[] bytes = Files.readAllBytes(jar);
        bytes[10] = (byte) (bytes[10] ^ change);
        Path copy = Files.write(home.resolve("copy.jar"), bytes);
        Files.setLastModifiedTime(copy, Files.getLastModifiedTime(jar));
        Files.move(copy, jar, StandardCopyOption.REPLACE_EXISTING);
    }

    private static void assertRunsQuietly(ProcessBuilder saxpy) {
        assertThat(Command.run(saxpy)).isEqualTo(new Command(0, "y = " + Archive.SAXPY_RESULT, ""));
    }

    private static List<String> files(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString()).sorted().toList();
        }
    }
}
