package org.offload4j.openmp.abi;

import java.util.Optional;

/** Reads the names and places that clang records with {@code -g}. */
public final class SourceText {
    private SourceText() {}

    /** The file, line and column of a construct. Its text is {@code ;file;function;line;column;;}. */
    public static Optional<String> place(long site) {
        return fields(site == 0 ? 0 : Memory.word(site, 2)).map(text -> text[1] + ":" + text[3] + ":" + text[4]);
    }

    /** A list item as it was written. Its text is {@code ;expression;file;line;column;;}. */
    public static Optional<String> expression(long name) {
        return fields(name).map(text -> text[1]);
    }

    private static Optional<String[]> fields(long text) {
        String[] fields = (text == 0 ? "" : Memory.string(text)).split(";", -1);
        return fields.length < 5 || (fields[1].equals("unknown") && fields[2].equals("unknown"))
                ? Optional.empty()
                : Optional.of(fields);
    }
}
