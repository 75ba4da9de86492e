package org.offload4j.runtime.compile.preprocessor;

import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.offload4j.runtime.compile.preprocessor.Environment.File;

/** Preprocesses a source once, under some assumed answers. It carries out the directives. */
final class Pass {
    private final Environment environment;
    private final Function<File, List<List<Token>>> lexer;
    private final Budget budget;
    private final Map<String, Macro> macros;
    private final Expander expander;
    private final Conditions conditions;
    private final Deque<OpenFile> files = new ArrayDeque<>();
    private final Set<Path> includedOnce = new HashSet<>();
    private final Map<String, Deque<Optional<Macro>>> pushed = new HashMap<>();
    private Iterator<Token> line = Collections.emptyIterator();

    Pass(
            Environment environment,
            Function<File, List<List<Token>>> lexer,
            Map<String, Boolean> answers,
            Budget budget) {
        this.environment = environment;
        this.lexer = lexer;
        this.budget = budget;
        Expander.State state = new Expander.State(budget);
        macros = state.macros;
        expander = new Expander(state, this::nextInFiles);
        conditions = new Conditions(environment, macros, answers);
    }

    List<Token> run(List<File> inOrder) {
        inOrder.reversed().forEach(this::open);
        List<Token> tokens = new ArrayList<>();
        for (Token token = expander.next(); token != null; token = expander.next()) {
            if (token.is("_Pragma")) {
                pragma(token, pragmaOperand(token)).ifPresent(tokens::add);
            } else {
                tokens.add(token);
            }
        }
        return tokens;
    }

    private void open(File file) {
        files.push(new OpenFile(file.path(), lexer.apply(file)));
        // Many guards have names that are reserved for the compiler, and each would double the variants.
        String guard = files.element().guard();
        if (conditions.presence(guard) == Environment.Presence.UNKNOWN) {
            conditions.ruleOut(guard);
        }
    }

    private @Nullable Token nextInFiles() {
        while (!line.hasNext() && !files.isEmpty()) {
            OpenFile file = files.element();
            List<Token> tokens = file.nextLine();
            budget.spendTokens(1);
            if (tokens.isEmpty()) {
                files.pop();
            } else if (!tokens.getFirst().is("#")) {
                line = file.isSkipping() ? line : tokens.iterator();
            } else if (tokens.size() > 1) {
                directive(file, tokens.get(1), tokens.subList(2, tokens.size()));
            }
        }
        return line.hasNext() ? line.next() : null;
    }

    private void directive(OpenFile file, Token word, List<Token> rest) {
        switch (word.text()) {
            case "if", "ifdef", "ifndef" -> file.openConditional(word, () -> holds(file, word, rest));
            case "elif", "elifdef", "elifndef" -> file.nextBranch(word, () -> holds(file, word, rest));
            case "else" -> file.nextBranch(word, () -> true);
            case "endif" -> file.closeConditional(word);
            default -> {
                if (!file.isSkipping()) {
                    command(file, word, rest);
                }
            }
        }
    }

    private boolean holds(OpenFile file, Token word, List<Token> rest) {
        if (word.text().endsWith("def")) {
            return conditions.isDefined(macroName(word, rest)) != word.text().endsWith("ndef");
        }
        return conditions.holds(
                word, expander.over(rest), name -> find(file, word, name).isPresent());
    }

    private void command(OpenFile file, Token word, List<Token> rest) {
        switch (word.text()) {
            case "define" -> macros.put(macroName(word, rest), Macro.of(rest));
            case "undef" -> {
                macros.remove(macroName(word, rest));
                conditions.ruleOut(macroName(word, rest));
            }
            case "include" -> include(file, word, rest);
            case "line" -> renumber(file, word, expander.over(rest).all());
            case "pragma" -> line = pragma(word, rest).stream().iterator();
            case "error" -> throw new SourceError(word, Token.spell(rest));
            case "warning", "ident" -> {}
            default -> {
                if (!word.text().matches("\\d+")) {
                    throw new SourceError(word, "#" + word.text() + " is not a directive of C");
                }
                renumber(file, word, rest.isEmpty() ? List.of(word) : List.of(word, rest.getFirst()));
            }
        }
    }

    private static String macroName(Token word, List<Token> rest) {
        if (rest.isEmpty() || !rest.getFirst().isName()) {
            throw new SourceError(word, "#" + word.text() + " needs the name of a macro");
        }
        return rest.getFirst().text();
    }

    private void include(OpenFile file, Token word, List<Token> name) {
        File header = find(file, word, name)
                .orElseThrow(() -> new SourceError(word, "the header " + Token.spell(name) + " was not found"));
        if (files.size() > Budget.DEEPEST) {
            throw new SourceError(word, "#include is nested more than " + Budget.DEEPEST + " deep");
        } else if (!includedOnce.contains(header.path().toAbsolutePath().normalize())) {
            open(header);
        }
    }

    private Optional<File> find(OpenFile file, Token word, List<Token> tokens) {
        String name = Token.spell(
                Macro.is(tokens, 0, "<") ? tokens : expander.over(tokens).all());
        boolean quoted = name.startsWith("\"");
        int end = name.indexOf(quoted ? '"' : '>', 1);
        if (end < 2 || !(quoted || name.startsWith("<"))) {
            throw new SourceError(word, "expected the name of a header, in quotes or in angle brackets");
        }
        return environment.header(file.path, quoted, name.substring(1, end));
    }

    private static void renumber(OpenFile file, Token word, List<Token> tokens) {
        if (!Token.spell(tokens).matches("\\d{1,9}( ?\".*\")?") || tokens.size() > 2) {
            throw new SourceError(word, "#line takes a number, and may take a file name in quotes");
        }
        file.renumber(
                Integer.parseInt(tokens.getFirst().text()),
                tokens.size() > 1 ? tokens.getLast().text() : word.file());
    }

    private List<Token> pragmaOperand(Token operator) {
        Token open = expander.next();
        Token text = expander.next();
        Token close = expander.next();
        if (open == null
                || text == null
                || close == null
                || !(open.text() + text.text() + close.text()).matches("\\(\".*\"\\)")) {
            throw new SourceError(operator, "_Pragma takes one string in brackets");
        }
        String inner = text.text().substring(1, text.text().length() - 1).replaceAll("\\\\([\\\\\"])", "$1");
        return Lexer.lines(operator.file(), inner, budget).stream()
                .flatMap(List::stream)
                .toList();
    }

    /** Carries out a pragma that is for the preprocessor, or gives the token that passes it on. */
    private Optional<Token> pragma(Token place, List<Token> tokens) {
        String kind = tokens.isEmpty() ? "" : tokens.getFirst().text();
        String macro = tokens.size() > 2 ? tokens.get(2).text().replace("\"", "") : "";
        Deque<Optional<Macro>> saved = pushed.computeIfAbsent(macro, _ -> new ArrayDeque<>());
        switch (kind) {
            case "once" ->
                files.stream()
                        .limit(1)
                        .forEach(file ->
                                includedOnce.add(file.path.toAbsolutePath().normalize()));
            case "push_macro" -> saved.push(Optional.ofNullable(macros.get(macro)));
            case "pop_macro" -> {
                if (!saved.isEmpty()) {
                    saved.pop().ifPresentOrElse(old -> macros.put(macro, old), () -> macros.remove(macro));
                }
            }
            default -> {
                // A compiler expands macros in the operands, as in "unroll TILE", and not in the pragma's own words.
                int words = kind.matches("STDC|OPENCL") ? tokens.size() : kind.matches("clang|GCC") ? 2 : 1;
                List<Token> all = new ArrayList<>(tokens.subList(0, Math.min(words, tokens.size())));
                all.addAll(
                        expander.over(tokens.subList(all.size(), tokens.size())).all());
                return Optional.of(place.replacedBy("_Pragma(" + Token.quote(Token.spell(all)) + ")"));
            }
        }
        return Optional.empty();
    }
}
