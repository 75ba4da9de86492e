package org.offload4j.runtime.compile.preprocessor;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.offload4j.runtime.compile.preprocessor.Environment.Presence;

/** Decides the conditions of one pass. One that depends on the compiler's macros needs an assumed answer. */
final class Conditions {
    /** Ends a pass that has met a condition with no assumed answer. */
    static final class Undecided extends RuntimeException {
        private static final long serialVersionUID = 1;

        final String condition;

        Undecided(String condition) {
            super(condition, null, false, false);
            this.condition = condition;
        }
    }

    private final Environment environment;
    private final Map<String, Macro> macros;
    private final Map<String, Boolean> answers;
    private final Set<String> absent = new HashSet<>();

    Conditions(Environment environment, Map<String, Macro> macros, Map<String, Boolean> answers) {
        this.environment = environment;
        this.macros = macros;
        this.answers = answers;
    }

    /** From now on the compiler's macro of this name, if there is one, does not count. */
    void ruleOut(String name) {
        absent.add(name);
    }

    Presence presence(String name) {
        if (macros.containsKey(name) || Expander.BUILT_IN.contains(name) || name.equals("__has_include")) {
            return Presence.DEFINED;
        }
        return absent.contains(name) ? Presence.UNDEFINED : environment.presence(name);
    }

    boolean isDefined(String name) {
        Presence presence = presence(name);
        return presence == Presence.UNKNOWN ? assumed("defined " + name) : presence == Presence.DEFINED;
    }

    boolean holds(Token directive, Expander expression, Predicate<List<Token>> hasHeader) {
        List<Token> tokens = new ArrayList<>();
        boolean known = true;
        for (Token token = expression.next(); token != null; token = expression.next()) {
            if (token.is("defined")) {
                String name = Token.spell(operand(token, expression));
                Presence presence = presence(name);
                known &= presence != Presence.UNKNOWN;
                tokens.add(token.replacedBy(
                        switch (presence) {
                            case DEFINED -> "1";
                            case UNDEFINED -> "0";
                            case UNKNOWN -> "defined " + name;
                        }));
            } else if (token.is("__has_include")) {
                tokens.add(token.replacedBy(hasHeader.test(operand(token, expression)) ? "1" : "0"));
            } else if (token.is("__has_include_next")) {
                throw new SourceError(token, "__has_include_next is not supported on this device");
            } else if (absent.contains(token.text()) || macros.containsKey(token.text())) {
                tokens.add(token.replacedBy("0"));
            } else {
                known &= !token.isName() || presence(token.text()) == Presence.UNDEFINED;
                tokens.add(token);
            }
        }
        if (known) {
            return Arithmetic.holds(directive, tokens);
        }
        boolean negated = tokens.size() == 2 && tokens.getFirst().is("!");
        return negated
                != assumed(
                        tokens.stream().skip(negated ? 1 : 0).map(Token::text).collect(Collectors.joining(" ")));
    }

    /** One token, or those between brackets. */
    private static List<Token> operand(Token operator, Expander expression) {
        List<Token> tokens = new ArrayList<>();
        Token token = expression.unexpanded();
        if (token != null && !token.is("(")) {
            return List.of(token);
        }
        for (token = expression.unexpanded(); token != null && !token.is(")"); token = expression.unexpanded()) {
            tokens.add(token);
        }
        if (token == null || tokens.isEmpty()) {
            throw new SourceError(operator, operator.text() + " lacks its operand");
        }
        return tokens;
    }

    private boolean assumed(String condition) {
        Boolean answer = answers.get(condition);
        if (answer == null) {
            throw new Undecided(condition);
        }
        return answer;
    }
}
