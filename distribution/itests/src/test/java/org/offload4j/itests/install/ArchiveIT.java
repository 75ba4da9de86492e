package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.openmp.Clang;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Uses one read-only copy of the archive. */
class ArchiveIT {
    @TempDir
    static Path folder;

    private static Archive archive;
    private static String asUnpacked;

    @BeforeAll
    static void unpack() throws IOException {
        archive = Archive.unpack(folder);
        Command.succeed(folder, "chmod -R a+rX,a-w", archive.top().getParent());
        Command.succeed(folder, "chmod a+rx .");
        asUnpacked = listing();
    }

    /** Modes do not hold root back, so this looks. */
    @AfterAll
    static void nothingWasWrittenThere() {
        Command.succeed(folder, "chmod -R u+w .");
        assertThat(listing()).isEqualTo(asUnpacked);
    }

    private static String listing() {
        return Command.succeed(archive.top(), "find . -printf", "%p %s %T@\n");
    }

    @Test
    void holdsWhatAUserNeeds() {
        assertThat(List.of(
                        "LICENSE",
                        "README.md",
                        "conf/offload4j.conf",
                        "docs/installing.md",
                        "include/offload.h",
                        "include/offload/heap.h",
                        "lib/openmp/libomptarget.so.22.1",
                        "libexec/exec.sh",
                        "licenses/JLINE.txt"))
                .allSatisfy(file -> assertThat(archive.file(file)).isNotEmptyFile());
        assertThat(archive.file("deploy")).isDirectory();
        assertThat(archive.file("licenses/NOTICES.txt")).content().contains("Felix Framework", "Gogo Shell", "OSGi");
    }

    @Test
    void runsTheDemoForTwoUsersAtOnce() throws IOException {
        Path first = newHome("first user");
        ProcessBuilder throughLink = withoutTraining(archive.offload(first, "demo"));
        Files.createSymbolicLink(first.resolve("link"), first.relativize(archive.file("bin/offload")));
        throughLink.command().set(0, "./link");

        Path second = newHome("second user");
        ProcessBuilder homeless = withoutTraining(archive.offload(second, "demo"));
        homeless.environment().remove("HOME");
        homeless.environment().remove("JAVA_HOME");
        homeless.environment().merge("PATH", System.getProperty("java.home"), (path, jdk) -> jdk + "/bin:" + path);
        // Only root can be someone else. Otherwise the two differ in their folders alone.
        if (System.getProperty("user.name").equals("root")) {
            homeless.command().addAll(0, List.of("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"));
        }

        var other = CompletableFuture.supplyAsync(() -> Command.run(homeless));
        assertThat(List.of(Command.run(throughLink), other.join())).allSatisfy(demo -> {
            assertThat(demo.err()).hasLineCount(1).startsWith("offload: restarting backend host");
            assertThat(demo.status()).isZero();
        });
        assertThat(List.of(first, second))
                .allSatisfy(home -> assertThat(home.resolve("demo.png")).isNotEmptyFile());
    }

    @Test
    void runsItsJavaExample() throws IOException {
        ProcessBuilder example = archive.offload(newHome("java"), "java", "examples/Saxpy.java");
        assertThat(Command.run(example.directory(archive.top().toFile())))
                .isEqualTo(new Command(0, Archive.SAXPY_RESULT, ""));
    }

    @Test
    void execTakesLlvmsPlaceDespiteTheSpacesInItsPath() throws IOException {
        ProcessBuilder exec = withoutTraining(archive.offload(
                newHome("exec user"), "exec", Clang.program("own/process.c").toString(), "nothing"));
        assertThat(Command.run(exec)).isEqualTo(new Command(0, "on host 0, devices 1\n", ""));
    }

    @Test
    void saysSoIfTheLocaleCannotNameItsPath(@TempDir Path home) {
        String script =
                "d=$(printf 'm\\303\\274ll'); mkdir $d; tar -xzf $0 -C $d; $d/*/bin/offload help 2>&1 | tail -c 20; rm -r $d";
        assertThat(Command.succeed(home, "env LC_ALL=C sh -c", script, Checkout.file(Archive.FILE)))
                .endsWith("set LC_ALL=C.UTF-8\n");
    }

    @Test
    void runsWithNowhereToCacheAnything() throws IOException {
        ProcessBuilder saxpy = archive.saxpy(newHome("no cache"));
        String impossible = archive.file("LICENSE/folder").toString();
        saxpy.environment().put("OFFLOAD_CACHE", impossible);
        saxpy.environment().put("TMPDIR", impossible);
        assertThat(Command.run(saxpy)).isEqualTo(new Command(0, "y = " + Archive.SAXPY_RESULT, ""));
    }

    @Test
    void offersNothingThatNeedsACheckout() throws IOException {
        Path home = newHome("help");
        assertThat(Command.run(withoutTraining(archive.offload(home, "help"))).out())
                .contains("  demo ", "  exec ")
                .doesNotContain("  test ", "bench", "--stand-ins", "compatible");
        assertThat(Command.run(archive.offload(home, "bench")))
                .isEqualTo(new Command(1, "", "offload: bench needs a checkout of the sources\n"));
        assertThat(Command.offload(home, "help").out()).contains("  demo ", "  test ", "bench", "--stand-ins");
    }

    @Test
    void readsItsOwnConfigurationUnlessAnotherIsNamed(@TempDir Path home) throws IOException {
        Archive edited = Archive.unpack(home);
        Files.writeString(edited.file("conf/offload4j.conf"), "ve.library = from-the-archive\n");
        Files.writeString(home.resolve("mine.conf"), "ve.library = from-the-user\n");
        ProcessBuilder backends = withoutTraining(edited.offload(home, "backends"));
        backends.environment().remove("OFFLOAD_VE_LIBRARY");
        backends.environment().put("OFFLOAD_VE_ROOT", System.getenv("OFFLOAD_VE_ROOT"));
        assertThat(Command.run(backends).out()).contains("from-the-archive");
        backends.environment().put("OFFLOAD_CONFIG", "mine.conf");
        assertThat(Command.run(backends).out()).contains("from-the-user");
    }

    @Test
    void doesNotDependOnItsPlainJars(@TempDir Path home) throws IOException {
        Archive edited = Archive.unpack(home);
        Command right = new Command(0, "y = " + Archive.SAXPY_RESULT, "");
        Path promises = edited.file("bundles/scr/org.osgi.util.promise.jar");
        Path away = Files.move(promises, home.resolve("away.jar"));
        assertThat(Command.run(withoutTraining(edited.saxpy(home)))).isEqualTo(right);

        Files.move(away, promises);
        Files.writeString(edited.file("bundles/offload4j-ve.jar"), "damaged");
        assertThat(Command.run(withoutTraining(edited.saxpy(home)))).isEqualTo(right);
    }

    private static Path newHome(String name) throws IOException {
        Path home = Files.createDirectory(folder.resolve(name));
        Command.succeed(home, "chmod a+rwx .");
        return home;
    }

    private static ProcessBuilder withoutTraining(ProcessBuilder builder) {
        builder.environment().put("OFFLOAD_AOT", "off");
        return builder;
    }
}
