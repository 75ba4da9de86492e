package org.offload4j.runtime.compile.opencl;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The definitions of a source, which of them uses which, and what its typedefs stand for. */
final class Outline {
    final List<Definition> definitions;

    private final Code code;
    /** For each name, the definitions that mention it and do not declare it for themselves. */
    private final Map<String, List<Definition>> mentions = new HashMap<>();

    private final Map<String, Set<String>> typedefs = new HashMap<>();

    private final Set<String> declared = new HashSet<>();

    private final Set<String> functions = new HashSet<>();

    Outline(Code code) {
        this.code = code;
        definitions = Parser.parse(code);
        declarations().forEach(each -> declared.add(code.at(each.name())));
        for (Definition definition : definitions) {
            if (definition.kind() == Definition.Kind.FUNCTION) {
                functions.add(code.at(definition.name()));
            }
            freeNames(definition)
                    .forEach(name -> mentions.computeIfAbsent(name, _ -> new ArrayList<>())
                            .add(definition));
            for (Declaration each : definition.outer()) {
                if (each.kind() == Declaration.Kind.TYPEDEF) {
                    typedefs.put(code.at(each.name()), typeWords(each));
                }
            }
        }
    }

    private Set<String> freeNames(Definition definition) {
        Set<String> own = definition.inner().stream()
                .filter(each -> each.kind() != Declaration.Kind.FUNCTION)
                .map(each -> code.at(each.name()))
                .collect(Collectors.toSet());
        Set<String> names = new HashSet<>();
        for (int i = definition.start(); i < definition.end(); i++) {
            boolean member = code.is(i - 1, ".") || code.is(i - 1, "->");
            boolean hidden = own.contains(code.at(i))
                    && !code.is(i + 1, "(")
                    && !code.isName(i + 1)
                    && !code.is(i - 1, "struct");
            if (code.isName(i) && !member && !hidden && i != definition.name()) {
                names.add(code.at(i));
            }
        }
        return names;
    }

    Stream<Declaration> declarations() {
        return definitions.stream().flatMap(each -> Stream.concat(each.outer().stream(), each.inner().stream()));
    }

    /** Whether the source declares a name anywhere, so that it does not have OpenCL's meaning. */
    boolean declares(String name) {
        return declared.contains(name);
    }

    /** Whether the source has a function of this name, with a body. */
    boolean defines(String name) {
        return functions.contains(name);
    }

    /** The words of a declaration's type, with typedefs written out and tags left out, and a star if it is a pointer. */
    Set<String> typeWords(Declaration declaration) {
        Set<String> words = new HashSet<>(declaration.pointer() ? Set.of("*") : Set.of());
        for (int i = declaration.start(); i < declaration.typeEnd(); i = code.closing(i) + 1) {
            if (!code.isTag(i)) {
                words.addAll(typedefs.getOrDefault(code.at(i), Set.of(code.at(i))));
            }
        }
        return words;
    }

    List<Definition> mentioning(Predicate<String> name) {
        Set<Definition> found = byIdentity();
        mentions.forEach((each, users) -> found.addAll(name.test(each) ? users : List.of()));
        return definitions.stream().filter(found::contains).toList();
    }

    /** Some definitions and all that use them, directly or not. */
    Set<Definition> withUsers(Collection<Definition> used) {
        return reachable(used, this::directUsers);
    }

    static Set<Definition> reachable(Collection<Definition> from, Function<Definition, List<Definition>> step) {
        Set<Definition> found = byIdentity();
        for (Deque<Definition> next = new ArrayDeque<>(from); !next.isEmpty(); ) {
            Definition definition = next.remove();
            if (found.add(definition)) {
                next.addAll(step.apply(definition));
            }
        }
        return found;
    }

    List<Definition> directUsers(Definition definition) {
        return definition.outer().stream()
                .flatMap(each -> mentions.getOrDefault(code.at(each.name()), List.of()).stream())
                .toList();
    }

    /** A definition's own hash would walk all its declarations. */
    private static Set<Definition> byIdentity() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }
}
