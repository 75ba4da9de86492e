package org.offload4j.runtime.compile.preprocessor;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Evaluates the expression of an #if, after macros and {@code defined}. A name that is left counts as zero. */
final class Arithmetic {
    /** From the loosest to the tightest. */
    private static final List<List<String>> OPERATORS = List.of(
            List.of("||"),
            List.of("&&"),
            List.of("|"),
            List.of("^"),
            List.of("&"),
            List.of("==", "!="),
            List.of("<", ">", "<=", ">="),
            List.of("<<", ">>"),
            List.of("+", "-"),
            List.of("*", "/", "%"));

    private static final Pattern INTEGER = Pattern.compile("(?i)(0x|0b|0(?=\\d)|)(\\p{XDigit}+)(u?l{0,2}|l{1,2}u)");
    private static final Pattern CHARACTER =
            Pattern.compile("[LuU]?'(?:\\\\x(\\p{XDigit}{1,2})|\\\\([0-7]{1,3})|\\\\(.)|(.))'");

    private record Value(long bits, boolean unsigned) {
        static Value of(boolean truth) {
            return new Value(truth ? 1 : 0, false);
        }

        boolean holds() {
            return bits != 0;
        }
    }

    private final Token directive;
    private final List<Token> tokens;
    private int at;
    private int depth;

    private Arithmetic(Token directive, List<Token> tokens) {
        this.directive = directive;
        this.tokens = tokens;
    }

    static boolean holds(Token directive, List<Token> tokens) {
        Arithmetic arithmetic = new Arithmetic(directive, tokens);
        boolean result = arithmetic.choice(true).holds();
        arithmetic.require(arithmetic.at == tokens.size());
        return result;
    }

    /** An operand that is not live is parsed, but may divide by zero. */
    private Value choice(boolean live) {
        Value condition = binary(0, live);
        if (!take("?")) {
            return condition;
        }
        require(++depth < Budget.DEEPEST);
        Value first = choice(live && condition.holds());
        require(take(":"));
        Value second = choice(live && !condition.holds());
        depth--;
        return new Value((condition.holds() ? first : second).bits, first.unsigned || second.unsigned);
    }

    private Value binary(int loosest, boolean live) {
        Value left = unary(live);
        for (int level = level(); level >= loosest; level = level()) {
            String operator = tokens.get(at++).text();
            boolean decided = operator.equals(left.holds() ? "||" : "&&");
            Value right = binary(level + 1, live && !decided);
            if (live && !right.holds() && operator.matches("[/%]")) {
                throw new SourceError(directive, "this condition divides by zero");
            }
            left = apply(operator, left, right);
        }
        return left;
    }

    /** How tightly the next token binds, or -1 if it is no binary operator. */
    private int level() {
        int level = at < tokens.size() ? OPERATORS.size() - 1 : -1;
        while (level >= 0 && !OPERATORS.get(level).contains(tokens.get(at).text())) {
            level--;
        }
        return level;
    }

    private static Value apply(String operator, Value left, Value right) {
        boolean unsigned = left.unsigned || right.unsigned;
        long a = left.bits;
        long b = right.bits;
        int order = unsigned ? Long.compareUnsigned(a, b) : Long.compare(a, b);
        return switch (operator) {
            case "||" -> Value.of(a != 0 || b != 0);
            case "&&" -> Value.of(a != 0 && b != 0);
            case "==" -> Value.of(order == 0);
            case "!=" -> Value.of(order != 0);
            case "<" -> Value.of(order < 0);
            case ">" -> Value.of(order > 0);
            case "<=" -> Value.of(order <= 0);
            case ">=" -> Value.of(order >= 0);
            case "<<" -> new Value(a << b, left.unsigned);
            case ">>" -> new Value(left.unsigned ? a >>> b : a >> b, left.unsigned);
            case "|" -> new Value(a | b, unsigned);
            case "^" -> new Value(a ^ b, unsigned);
            case "&" -> new Value(a & b, unsigned);
            case "+" -> new Value(a + b, unsigned);
            case "-" -> new Value(a - b, unsigned);
            case "*" -> new Value(a * b, unsigned);
            case "/" -> new Value(b == 0 ? 0 : unsigned ? Long.divideUnsigned(a, b) : a / b, unsigned);
            default -> new Value(b == 0 ? 0 : unsigned ? Long.remainderUnsigned(a, b) : a % b, unsigned);
        };
    }

    private Value unary(boolean live) {
        require(at < tokens.size() && ++depth < Budget.DEEPEST);
        Token token = tokens.get(at++);
        Value value = switch (token.text()) {
            case "(" -> choice(live);
            case "+" -> unary(live);
            case "-" -> apply("-", Value.of(false), unary(live));
            case "~" -> apply("^", new Value(-1, false), unary(live));
            case "!" -> Value.of(!unary(live).holds());
            default -> token.isName() ? Value.of(false) : constant(token.text());
        };
        require(!token.is("(") || take(")"));
        depth--;
        return value;
    }

    private Value constant(String text) {
        Matcher character = CHARACTER.matcher(text);
        if (character.matches()) {
            return new Value((byte) code(character), false);
        }
        Matcher integer = INTEGER.matcher(text);
        require(integer.matches());
        int radix = switch (integer.group(1)) {
            case "" -> 10;
            case "0" -> 8;
            case "0b", "0B" -> 2;
            default -> 16;
        };
        try {
            long bits = Long.parseUnsignedLong(integer.group(2), radix);
            return new Value(bits, bits < 0 || integer.group(3).matches(".*[uU].*"));
        } catch (NumberFormatException e) {
            throw new SourceError(directive, text + " is not an integer of 64 bits");
        }
    }

    private static int code(Matcher character) {
        if (character.group(1) != null) {
            return Integer.parseInt(character.group(1), 16);
        } else if (character.group(2) != null) {
            return Integer.parseInt(character.group(2), 8);
        } else if (character.group(3) != null) {
            int control = "abtnvfr".indexOf(character.group(3));
            return control < 0 ? character.group(3).charAt(0) : 7 + control;
        }
        return character.group(4).charAt(0);
    }

    private boolean take(String text) {
        boolean found = Macro.is(tokens, at, text);
        at += found ? 1 : 0;
        return found;
    }

    private void require(boolean condition) {
        if (!condition) {
            throw new SourceError(directive, "this condition is not a valid expression");
        }
    }
}
