package org.offload4j.javakernels.emit;

import org.offload4j.javakernels.code.Place;

/** The text of a C file. Statements of one line of Java share a line, so that its {@code #line} mark holds for them all. */
final class Lines {
    private final StringBuilder text = new StringBuilder();
    private int depth;
    private String file = "";

    /** The number that the compiler gives the last line. */
    private int number;

    private boolean endsInStatement;

    /** Adds text that belongs to no line of Java. */
    void add(String line) {
        for (String part : line.split("\n", -1)) {
            text.append('\n')
                    .append(part.isEmpty() || part.startsWith("#") ? "" : "    ".repeat(depth))
                    .append(part);
            number++;
        }
        endsInStatement = false;
    }

    void statement(Place place, String statement) {
        Place user = place.forUser();
        if (endsInStatement && user.line() == number && user.file().equals(file)) {
            text.append(' ').append(statement);
        } else {
            mark(user);
            add(statement);
            endsInStatement = true;
        }
    }

    void open(Place place, String head) {
        mark(place.forUser());
        open(head);
    }

    void open(String head) {
        add(head + " {");
        depth++;
    }

    void reopen(String head) {
        depth--;
        open("} " + head);
    }

    void close() {
        depth--;
        add("}");
    }

    private void mark(Place place) {
        boolean sameFile = place.file().equals(file);
        if (!sameFile || number + 1 != place.line()) {
            add("#line " + Math.max(1, place.line()) + (sameFile ? "" : " " + Literals.string(place.file())));
            file = place.file();
            number = Math.max(1, place.line()) - 1;
        }
    }

    @Override
    public String toString() {
        return text.substring(1) + "\n";
    }
}
