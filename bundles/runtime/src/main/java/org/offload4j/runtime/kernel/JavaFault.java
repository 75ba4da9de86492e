package org.offload4j.runtime.kernel;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a kernel in Java has thrown, as device-rtl's java/exceptions.h reports it.
 *
 * @param message null if the exception has none
 */
record JavaFault(String type, @Nullable String message, String file, int line) {
    static final int MOST_VALUES = 4;

    private static final Pattern PLACEHOLDER = Pattern.compile("%([%ZCBSIJFD])");

    /** The text is the class's name and then any message, in which a % and a type's descriptor stand for each value. */
    static JavaFault read(String text, MemorySegment values, String file, int line) {
        int[] used = {0};
        String[] parts = PLACEHOLDER
                .matcher(text)
                .replaceAll(found -> Matcher.quoteReplacement(
                        found.group(1).equals("%")
                                ? "%"
                                : show(found.group(1), values.getAtIndex(JAVA_LONG, used[0]++ % MOST_VALUES))))
                .split(": ", 2);
        return new JavaFault(parts[0], parts.length > 1 ? parts[1] : null, file, line);
    }

    private static String show(String descriptor, long bits) {
        return switch (descriptor) {
            case "Z" -> String.valueOf(bits != 0);
            case "C" -> String.valueOf((char) bits);
            case "F" -> String.valueOf(Float.intBitsToFloat((int) bits));
            case "D" -> String.valueOf(Double.longBitsToDouble(bits));
            default -> String.valueOf(bits);
        };
    }

    /** An exception whose class the loader lacks, as with a kernel that was built ahead, becomes a RuntimeException. */
    Throwable toException(String kernel, @Nullable ClassLoader loader) {
        Throwable made;
        try {
            Class<? extends Throwable> thrown =
                    Class.forName(type, false, loader).asSubclass(Throwable.class);
            var constructor = message == null
                    ? thrown.getDeclaredConstructor()
                    : thrown.getDeclaredConstructor(thrown == AssertionError.class ? Object.class : String.class);
            constructor.trySetAccessible();
            made = message == null ? constructor.newInstance() : constructor.newInstance(message);
        } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
            made = new RuntimeException(what());
        }
        made.setStackTrace(
                new StackTraceElement[] {new StackTraceElement(file.replaceFirst("\\.\\w+$", ""), kernel, file, line)});
        return made;
    }

    private String what() {
        return message == null ? type : type + ": " + message;
    }

    @Override
    public String toString() {
        return what() + " at " + file + ":" + line;
    }
}
