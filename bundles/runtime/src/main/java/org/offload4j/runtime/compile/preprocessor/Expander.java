package org.offload4j.runtime.compile.preprocessor;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Expands the macros in a stream of tokens, which ends with null. */
final class Expander {
    static final Set<String> BUILT_IN = Set.of("__LINE__", "__FILE__", "__COUNTER__");

    /** What all the expanders of one pass share. */
    static final class State {
        final Map<String, Macro> macros = new HashMap<>();

        private final Budget budget;
        /** The macros whose replacement is being read, and which therefore are not expanded. */
        private final Set<String> open = new HashSet<>();

        private int counter;

        State(Budget budget) {
            this.budget = budget;
        }
    }

    private record Replacement(String macro, Iterator<Token> tokens) {}

    private final State state;
    private final Supplier<@Nullable Token> input;
    private final int depth;
    private final Deque<Replacement> replacements = new ArrayDeque<>();

    Expander(State state, Supplier<@Nullable Token> input) {
        this(state, input, 0);
    }

    private Expander(State state, Supplier<@Nullable Token> input, int depth) {
        this.state = state;
        this.input = input;
        this.depth = depth;
    }

    /** An expander of the same macros for some other tokens. */
    Expander over(List<Token> tokens) {
        if (depth >= Budget.DEEPEST && !tokens.isEmpty()) {
            throw new SourceError(tokens.getFirst(), "macros are nested more than " + Budget.DEEPEST + " deep");
        }
        Iterator<Token> each = tokens.iterator();
        return new Expander(state, () -> each.hasNext() ? each.next() : null, depth + 1);
    }

    List<Token> all() {
        List<Token> tokens = new ArrayList<>();
        for (Token token = next(); token != null; token = next()) {
            tokens.add(token);
        }
        return tokens;
    }

    @Nullable
    Token next() {
        for (Token token = unexpanded(); token != null; token = unexpanded()) {
            Macro macro = token.spent() ? null : state.macros.get(token.text());
            if (macro == null) {
                return builtIn(token);
            } else if (macro.called() && !takeBracket()) {
                return token;
            }
            List<List<Token>> arguments = macro.called() ? arguments(token, macro) : List.of();
            List<Token> tokens =
                    new Invocation(token, macro, arguments, each -> over(each).all(), state.budget).replacement();
            state.open.add(token.text());
            replacements.push(new Replacement(token.text(), tokens.iterator()));
        }
        return null;
    }

    @Nullable
    Token unexpanded() {
        state.budget.spendTokens(1);
        while (!replacements.isEmpty() && !replacements.element().tokens().hasNext()) {
            state.open.remove(replacements.pop().macro());
        }
        Token token = replacements.isEmpty()
                ? input.get()
                : replacements.element().tokens().next();
        return token != null && state.open.contains(token.text()) ? token.asSpent() : token;
    }

    private Token builtIn(Token token) {
        return switch (token.text()) {
            case "__LINE__" -> token.replacedBy(Integer.toString(token.line()));
            case "__FILE__" -> token.replacedBy(token.file());
            case "__COUNTER__" -> token.replacedBy(Integer.toString(state.counter++));
            default -> token;
        };
    }

    private boolean takeBracket() {
        Token token = unexpanded();
        if (token != null && !token.is("(")) {
            replacements.push(new Replacement("", List.of(token).iterator()));
        }
        return token != null && token.is("(");
    }

    private List<List<Token>> arguments(Token name, Macro macro) {
        int wanted = macro.parameters().size();
        List<List<Token>> arguments = new ArrayList<>(List.of(new ArrayList<>()));
        for (int brackets = 0; ; ) {
            Token token = unexpanded();
            if (token == null) {
                throw new SourceError(name, "the arguments of the macro " + name.text() + " are never closed");
            }
            brackets += token.is("(") ? 1 : token.is(")") ? -1 : 0;
            if (brackets < 0) {
                break;
            } else if (brackets == 0 && token.is(",") && !(macro.variadic() && arguments.size() == wanted)) {
                arguments.add(new ArrayList<>());
            } else {
                arguments.getLast().add(token);
            }
        }
        if (macro.variadic() && arguments.size() == wanted - 1) {
            arguments.add(List.of());
        } else if (wanted == 0 && arguments.equals(List.of(List.of()))) {
            arguments.clear();
        }
        if (arguments.size() != wanted) {
            throw new SourceError(
                    name, "the macro " + name.text() + " takes " + wanted + " arguments, not " + arguments.size());
        }
        return arguments;
    }
}
