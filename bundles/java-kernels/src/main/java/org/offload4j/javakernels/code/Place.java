package org.offload4j.javakernels.code;

import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * A line of Java, and the calls that led there.
 *
 * @param method such as {@code Kernels.saxpy}
 * @param line zero if the class file has no line numbers
 */
public record Place(
        String method,
        String file,
        int line,
        boolean inJdk,
        @Nullable Place caller) {
    /** This place, or if it is in the JDK, the call in the user's code. */
    public Place forUser() {
        return inJdk && caller != null ? caller.forUser() : this;
    }

    public int depth() {
        return caller == null ? 0 : caller.depth() + 1;
    }

    /** The error for something that a device cannot do. Advice on the JDK's own code would not help, and is replaced. */
    public OffloadException refuse(String construct, String advice) {
        StringBuilder message = new StringBuilder(forUser().where() + ": a kernel cannot use " + construct);
        message.append(
                inJdk
                        ? ", as the JDK's " + calledByUser().method + " does; write your own method for it"
                        : "; " + advice);
        for (Place place = this; place != null; place = place.caller) {
            message.append("\n    at ")
                    .append(place.method)
                    .append('(')
                    .append(place.where())
                    .append(')');
        }
        return new OffloadException(ErrorCode.COMPILE_FAILED, message.toString());
    }

    private Place calledByUser() {
        return caller != null && caller.inJdk ? caller.calledByUser() : this;
    }

    private String where() {
        return line == 0 ? file : file + ":" + line;
    }
}
