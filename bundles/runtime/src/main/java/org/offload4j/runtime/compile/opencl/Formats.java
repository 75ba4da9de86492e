package org.offload4j.runtime.compile.opencl;

import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Rewrites the formats of printf. OpenCL's has one length for 64-bit integers, and no star for a width. */
final class Formats {
    private static final Pattern CONVERSION = Pattern.compile("%(?<size>[-+ #\\d.*]*+)(?<length>[hljzt]*+)(?<kind>.)");

    private Formats() {}

    static void apply(Code code) {
        for (int i = 0; i < code.size(); i++) {
            if (code.is(i, "printf") && code.is(i + 1, "(")) {
                rewrite(code, i + 2);
            }
        }
    }

    /** A conversion may go on in the next of several strings, as in "%" "lld", and then moves there. */
    private static void rewrite(Code code, int first) {
        String unfinished = "";
        for (int i = first, end = code.find(first, ","); i < end; i++) {
            if (!isString(code, i)) {
                continue;
            }
            String text = '"' + unfinished + code.written(i, i + 1).substring(1);
            unfinished = "";
            StringBuilder rewritten = new StringBuilder();
            Matcher conversion = CONVERSION.matcher(text);
            while (conversion.find()) {
                if (conversion.group("size").contains("*")) {
                    throw code.error(i, "OpenCL's printf takes no * for a width or a precision; write the number");
                } else if (conversion.end() == text.length() && isString(code, i + 1)) {
                    unfinished = text.substring(conversion.start(), text.length() - 1);
                }
                conversion.appendReplacement(
                        rewritten, Matcher.quoteReplacement(unfinished.isEmpty() ? forOpenCl(conversion) : "\""));
            }
            code.set(i, conversion.appendTail(rewritten).toString());
        }
    }

    private static boolean isString(Code code, int index) {
        return code.at(index).startsWith("\"") || code.at(index).startsWith("u8\"");
    }

    private static String forOpenCl(MatchResult conversion) {
        String kind = conversion.group("kind");
        String length = "aAeEfFgG".contains(kind)
                ? "\" OFFLOAD__DOUBLE_LENGTH \""
                : conversion.group("length").replaceFirst("ll|[jzt]", "l");
        return "%" + conversion.group("size") + length + kind;
    }
}
