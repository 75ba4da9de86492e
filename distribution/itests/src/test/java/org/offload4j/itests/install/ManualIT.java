package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;

/** The manual says what the product does. */
class ManualIT {
    private static final String PROMPT = "offload> ";

    @Test
    void theReadmesTranscriptIsWhatTheShellPrints(@TempDir Path folder) throws IOException {
        Map<Boolean, List<String>> lines = Manual.block("README.md", "console", "reload")
                .lines()
                .collect(Collectors.partitioningBy(line -> line.startsWith(PROMPT)));
        Path typed = Files.write(
                folder.resolve("typed"),
                lines.get(true).stream()
                        .map(line -> line.substring(PROMPT.length()))
                        .toList());

        Command shell = Command.run(Command.offloadProcess(folder, "shell")
                .directory(Checkout.file("").toFile())
                .redirectInput(typed.toFile()));

        assertThat(shell.err()).isEmpty();
        assertThat(withoutTimes(shell.out().lines())).isEqualTo(withoutTimes(lines.get(false).stream()));
    }

    @Test
    void everyLinkLeadsSomewhereAndEveryPageIsListed() throws IOException {
        Path readme = Checkout.file("README.md");
        try (Stream<Path> docs = Files.list(Checkout.file("docs"))) {
            for (Path page : Stream.concat(
                            Stream.of(readme),
                            docs.filter(file -> file.toString().endsWith(".md")))
                    .toList()) {
                assertThat(page.equals(readme) || Files.readString(readme).contains("(docs/" + page.getFileName()))
                        .as("%s is listed", page)
                        .isTrue();
                Matcher link = Pattern.compile("]\\(([^):#]*)(?:#([^)]*))?\\)").matcher(Files.readString(page));
                while (link.find()) {
                    Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                    assertThat(target).as("a link in %s", page).exists();
                    if (link.group(2) != null) {
                        assertThat(anchors(target)).as("a link in %s", page).contains(link.group(2));
                    }
                }
            }
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    /** A slow reload also shows its progress. */
    private static List<String> withoutTimes(Stream<String> lines) {
        return lines.filter(line -> !line.startsWith("host: "))
                .map(line -> line.replaceAll("[\\d.]+ ms", "some ms"))
                .toList();
    }
}
