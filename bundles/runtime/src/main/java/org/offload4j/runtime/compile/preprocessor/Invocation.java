package org.offload4j.runtime.compile.preprocessor;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** One use of a macro. It puts the arguments into the body, and carries out #, ## and __VA_OPT__. */
final class Invocation {
    private final Token name;
    private final Macro macro;
    private final List<List<Token>> arguments;
    private final UnaryOperator<List<Token>> expansion;
    private final Budget budget;
    private final Map<Integer, List<Token>> expanded = new HashMap<>();

    Invocation(
            Token name, Macro macro, List<List<Token>> arguments, UnaryOperator<List<Token>> expansion, Budget budget) {
        this.name = name;
        this.macro = macro;
        this.arguments = arguments;
        this.expansion = expansion;
        this.budget = budget;
    }

    List<Token> replacement() {
        return startingLike(name, substitute(macro.body()));
    }

    private List<Token> substitute(List<Token> body) {
        List<Token> result = new ArrayList<>();
        boolean leftIsEmpty = true;
        for (int at = 0; at < body.size(); at++) {
            boolean pasted = false;
            for (; body.get(at).is("##") && at + 1 < body.size(); at++) {
                pasted = true;
            }
            Token first = body.get(at);
            boolean quoted = macro.called() && first.is("#") && at + 1 < body.size();
            int start = quoted ? at + 1 : at;
            at = lastOfOperand(body, start);
            List<Token> piece = operand(body.subList(start, at + 1), quoted || pasted || Macro.is(body, at + 1, "##"));
            piece = startingLike(first, quoted ? List.of(name.replacedBy(stringify(piece))) : piece);
            budget.spendTokens(piece.size() + 1);
            if (pasted && isRest(first) && Macro.is(body, start - 2, ",") && !leftIsEmpty) {
                // GNU's ", ## __VA_ARGS__" pastes nothing, and drops the comma if there are no such arguments.
                if (piece.isEmpty()) {
                    result.removeLast();
                }
            } else if (pasted && !leftIsEmpty && !piece.isEmpty()) {
                result.add(paste(result.removeLast(), piece.getFirst()));
                result.addAll(piece.subList(1, piece.size()));
                continue;
            } else if (pasted && piece.isEmpty()) {
                continue;
            }
            result.addAll(piece);
            leftIsEmpty = piece.isEmpty();
        }
        return result;
    }

    private boolean isRest(Token token) {
        return macro.variadic() && token.is(macro.parameters().getLast());
    }

    /** An operand is one token, or __VA_OPT__ with its brackets. */
    private int lastOfOperand(List<Token> body, int start) {
        if (!macro.variadic() || !body.get(start).is("__VA_OPT__")) {
            return start;
        }
        for (int at = start + 1, depth = 0; Macro.is(body, start + 1, "(") && at < body.size(); at++) {
            depth += body.get(at).is("(") ? 1 : body.get(at).is(")") ? -1 : 0;
            if (depth == 0) {
                return at;
            } else if (body.get(at).is("__VA_OPT__")) {
                break;
            }
        }
        throw new SourceError(name, "__VA_OPT__ is malformed in the macro " + name.text());
    }

    private List<Token> operand(List<Token> tokens, boolean asWritten) {
        if (tokens.size() > 1) {
            return expanded(arguments.size() - 1).isEmpty()
                    ? List.of()
                    : substitute(tokens.subList(2, tokens.size() - 1));
        }
        int parameter = macro.parameters().indexOf(tokens.getFirst().text());
        if (parameter < 0) {
            return List.of(tokens.getFirst().movedTo(name.file(), name.line(), 0));
        }
        return asWritten ? arguments.get(parameter) : expanded(parameter);
    }

    private List<Token> expanded(int parameter) {
        return expanded.computeIfAbsent(parameter, _ -> expansion.apply(arguments.get(parameter)));
    }

    private Token paste(Token left, Token right) {
        String text = left.text() + right.text();
        if (!Lexer.isOneToken(text) || text.equals("/*")) {
            throw new SourceError(name, "pasting " + left.text() + " and " + right.text() + " gives no valid token");
        }
        budget.spendTokens(text.length());
        return left.replacedBy(text);
    }

    private String stringify(List<Token> tokens) {
        String text = Token.spell(tokens.stream()
                .map(token -> {
                    String quoted = Token.quote(token.text());
                    return token.is("\\") ? token : token.replacedBy(quoted.substring(1, quoted.length() - 1));
                })
                .toList());
        budget.spendTokens(text.length());
        return '"' + text + '"';
    }

    private static List<Token> startingLike(Token model, List<Token> tokens) {
        if (tokens.isEmpty() || tokens.getFirst().spaced() == model.spaced()) {
            return tokens;
        }
        List<Token> copy = new ArrayList<>(tokens);
        copy.set(0, tokens.getFirst().withSpace(model.spaced()));
        return copy;
    }
}
