package org.offload4j.runtime.compile.preprocessor;

/** A mistake at some place in a source. It counts only if the compiler reaches the variant that has it. */
public final class SourceError extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final String file;
    private final int line;

    public SourceError(Token place, String message) {
        super(message, null, false, false);
        file = place.file();
        line = place.line();
    }

    /** Has the compiler report it, as it does its own errors. */
    String asDirectives() {
        return "#line " + line + " " + file + "\n#error " + getMessage() + " \n";
    }
}
