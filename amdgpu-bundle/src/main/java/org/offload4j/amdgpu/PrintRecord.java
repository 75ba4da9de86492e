package org.offload4j.amdgpu;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One call of {@code printf}, as a kernel has written it down. Each character of a string here stands for a byte. */
final class PrintRecord {
    private static final int HEAD_BYTES = 2 * Long.BYTES;

    /** C's conversions, but for {@code %n} and wide strings. The options are the flags, the width and the precision. */
    private static final Pattern CONVERSION =
            Pattern.compile("%(?<options>[-+ #'0]*+(?:\\*|\\d*+)(?:\\.(?:\\*|\\d*+))?)"
                    + "(?:s|(?<length>hh?|ll?|[jztL])?(?<letter>[diouxXcpfFeEgGaA]))");

    private final LongBuffer values;

    /** The format, and then the text of each {@code %s}. */
    private final Iterator<String> texts;

    PrintRecord(byte[] record) {
        ByteBuffer bytes = ByteBuffer.wrap(record).order(ByteOrder.LITTLE_ENDIAN);
        int count = Math.clamp(bytes.getLong(Long.BYTES), 0, (record.length - HEAD_BYTES) / Long.BYTES);
        int end = HEAD_BYTES + count * Long.BYTES;
        values = bytes.position(HEAD_BYTES).limit(end).asLongBuffer();
        texts = List.of(new String(record, end, record.length - end, ISO_8859_1).split("\0", -1))
                .iterator();
    }

    /** What the call prints. From a conversion that is unknown or has no value, the format is printed as it stands. */
    String text() {
        String format = texts.next();
        Matcher conversion = CONVERSION.matcher(format);
        StringBuilder text = new StringBuilder();
        int done = 0;
        for (int percent; (percent = format.indexOf('%', done)) >= 0; ) {
            if (format.startsWith("%%", percent)) {
                text.append(format, done, percent + 1);
                done = percent + 2;
            } else if (conversion.region(percent, format.length()).lookingAt() && hasValuesFor(conversion.group())) {
                text.append(format, done, percent).append(convert(conversion));
                done = conversion.end();
            } else {
                break;
            }
        }
        return text.append(format, done, format.length()).toString();
    }

    private boolean hasValuesFor(String conversion) {
        return values.remaining() > conversion.chars().filter(c -> c == '*').count();
    }

    private String convert(Matcher conversion) {
        String start = "%" + withoutStars(conversion.group("options"));
        String letter = conversion.group("letter");
        String length = conversion.group("length");
        long value = values.get();
        if (letter == null) {
            return Stdio.format(start + "s", texts.hasNext() ? texts.next() : "");
        }
        // A GPU's long double is a double.
        return "fFeEgGaA".contains(letter)
                ? Stdio.format(start + letter, Double.longBitsToDouble(value))
                : Stdio.format(start + (length == null ? "" : length) + letter, value);
    }

    /** A negative width reads as the flag that it means, and a negative precision is none. */
    private String withoutStars(String options) {
        String[] parts = options.split("\\.", -1);
        String width = parts[0].endsWith("*") ? parts[0].replace("*", Integer.toString((int) values.get())) : parts[0];
        if (parts.length == 1) {
            return width;
        }
        String precision = parts[1].equals("*") ? Integer.toString((int) values.get()) : parts[1];
        return precision.startsWith("-") ? width : width + "." + precision;
    }
}
