package org.offload4j.runtime.compile.preprocessor;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A file that is being read: the next line, what #line has said, and the conditionals that are open. */
final class OpenFile {
    private enum Branch {
        TAKEN,
        /** None has been taken so far. */
        WAITING,
        /** An earlier one was taken, or the whole conditional is skipped. */
        OVER
    }

    private record Conditional(Token start, Branch branch) {}

    final Path path;

    private final List<List<Token>> lines;
    private final Deque<Conditional> conditionals = new ArrayDeque<>();
    private int next;
    private String name = "";
    private int shift;

    OpenFile(Path path, List<List<Token>> lines) {
        this.path = path;
        this.lines = lines;
    }

    /** The next line, which is empty only at the end. */
    List<Token> nextLine() {
        if (next == lines.size()) {
            if (!conditionals.isEmpty()) {
                throw new SourceError(conditionals.element().start(), "this conditional has no #endif");
            }
            return List.of();
        }
        List<Token> line = lines.get(next++);
        return name.isEmpty()
                ? line
                : line.stream()
                        .map(token -> token.movedTo(name, token.line() + shift, token.column()))
                        .toList();
    }

    /** Gives the line after the current one a number, and the file a name, which is a string literal. */
    void renumber(int number, String newName) {
        shift = number - lines.get(next - 1).getLast().line() - 1;
        name = newName;
    }

    /** The macro of its include guard, or nothing. */
    String guard() {
        String start = lines.size() < 2 ? "" : Token.spell(lines.get(0)) + " " + Token.spell(lines.get(1));
        return start.matches("# ?ifndef (\\w+) # ?define \\1( 1)?")
                ? lines.getFirst().getLast().text()
                : "";
    }

    boolean isSkipping() {
        return !conditionals.isEmpty() && conditionals.element().branch() != Branch.TAKEN;
    }

    void openConditional(Token directive, BooleanSupplier condition) {
        conditionals.push(new Conditional(directive, isSkipping() ? Branch.OVER : branch(condition)));
    }

    void nextBranch(Token directive, BooleanSupplier condition) {
        boolean waiting = !conditionals.isEmpty() && conditionals.element().branch() == Branch.WAITING;
        closeConditional(directive);
        conditionals.push(new Conditional(directive, waiting ? branch(condition) : Branch.OVER));
    }

    void closeConditional(Token directive) {
        if (conditionals.isEmpty()) {
            throw new SourceError(directive, "#" + directive.text() + " without #if");
        } else if (conditionals.pop().start().is("else") && !directive.is("endif")) {
            throw new SourceError(directive, "#" + directive.text() + " after #else");
        }
    }

    private static Branch branch(BooleanSupplier condition) {
        return condition.getAsBoolean() ? Branch.TAKEN : Branch.WAITING;
    }
}
