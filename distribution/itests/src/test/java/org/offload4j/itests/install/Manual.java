package org.offload4j.itests.install;

import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.offload4j.itests.support.Checkout;

/** Takes code out of the documentation, so that the tests run what a reader would. */
public final class Manual {
    static final String INSTALLING = "docs/installing.md";

    private Manual() {}

    /** The first block in a language that holds some text. */
    public static String block(String page, String language, String text) throws IOException {
        return Pattern.compile("(?ms)^```" + language + "\n(.*?)^```")
                .matcher(Files.readString(Checkout.file(page)))
                .results()
                .map(block -> block.group(1))
                .filter(code -> code.contains(text))
                .findFirst()
                .orElseThrow(() -> new AssertionError(page + " has no " + language + " block with " + text));
    }
}
