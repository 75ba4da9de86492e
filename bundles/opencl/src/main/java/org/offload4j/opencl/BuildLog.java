package org.offload4j.opencl;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Puts the log of a failed build into the terms of the user's source. */
final class BuildLog {
    /** The runtime gives this prefix to a name that OpenCL C has taken. */
    private static final String RENAMED = "offload__c_";

    /** NVIDIA's compiler ignores #line, and counts the lines of the whole text. */
    private static final Pattern WHOLE_TEXT_LINE = Pattern.compile("<kernel>:(\\d{1,9})");

    private static final Pattern LINE_DIRECTIVE = Pattern.compile("#line (\\d{1,9}) \"(.*)\"");

    private BuildLog() {}

    static String explain(String log, String source) {
        List<String> lines = source.lines().toList();
        String plain = WHOLE_TEXT_LINE
                .matcher(log.replace(RENAMED, ""))
                .replaceAll(found -> Matcher.quoteReplacement(place(lines, Integer.parseInt(found.group(1)))));
        // A linker's complaint has other words, as in PoCL's "Cannot find symbol".
        String first = plain.lines()
                .filter(line -> line.contains("error"))
                .findFirst()
                .or(() -> plain.lines()
                        .filter(line -> !line.isBlank() && !line.strip().endsWith(":"))
                        .findFirst())
                .orElse("the driver gave no reason");
        return ("the source did not compile: " + first + "\n" + plain).strip();
    }

    private static String place(List<String> lines, int number) {
        for (int above = Math.min(number - 1, lines.size()); above > 0; above--) {
            Matcher directive = LINE_DIRECTIVE.matcher(lines.get(above - 1));
            if (directive.matches()) {
                return directive.group(2) + ":" + (Integer.parseInt(directive.group(1)) + number - above - 1);
            }
        }
        return "<kernel>:" + number;
    }
}
