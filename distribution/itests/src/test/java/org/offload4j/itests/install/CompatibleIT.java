package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** Compares this build with the releases, and with a commit of a repository that the test makes. */
class CompatibleIT {
    @TempDir
    Path earlier;

    @Test
    void codeThatWasBuiltAgainstAReleaseStillWorks() {
        Command result = Command.offload(earlier, "compatible");
        assertThat(result.status()).as("%s%s", result.out(), result.err()).isZero();
        assertThat(result.out()).contains("org.offload4j: ", "org.offload4j.spi: ", "org.offload4j.openmp: ");
    }

    @Test
    void namesAMethodThatHasGoneSinceACommit() throws IOException {
        Command.succeed(
                Checkout.file(""),
                "cp -r --parents pom.xml bnd.bnd LICENSE .mvn api-bundle/pom.xml api-bundle/bnd.bnd api-bundle/src -t",
                earlier);
        edit("pom.xml", "(?s)<modules>.*</modules>", "<modules><module>api-bundle</module></modules>");
        edit("api-bundle/src/main/java/org/offload4j/Event.java", "}\\s*$", "void cancelLater(); }");
        Command.succeed(earlier, "git init -q");
        Command.succeed(earlier, "git add .");
        Command.succeed(
                earlier,
                "git -c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false commit -qm earlier");

        Command result = compatible("HEAD");

        assertThat(result.out())
                .as(result.err())
                .contains("org.offload4j: BROKEN", "removed method cancelLater()", "org.offload4j.spi: unchanged");
        assertThat(result.status()).isOne();
        assertThat(compatible("absent")).isEqualTo(new Command(1, "", "offload: no such commit: absent\n"));
    }

    private Command compatible(String commit) {
        ProcessBuilder builder = Command.offloadProcess(earlier, "compatible", commit);
        builder.environment().put("GIT_DIR", earlier.resolve(".git").toString());
        return Command.run(builder);
    }

    private void edit(String name, String pattern, String replacement) throws IOException {
        Path file = earlier.resolve(name);
        Files.writeString(file, Files.readString(file).replaceFirst(pattern, replacement));
    }
}
