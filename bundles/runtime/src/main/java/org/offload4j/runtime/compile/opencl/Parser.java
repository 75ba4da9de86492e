package org.offload4j.runtime.compile.opencl;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Finds what a source declares. It reads no expressions and rejects nothing: what it does not understand is left for the
 * driver to report. It cannot rely on OpenCL's keywords, since in C each of them may be a name.
 */
final class Parser {
    static final Set<String> ADDRESS_SPACES = Words.of(
            "__global __local __constant __private __generic global local constant private generic OFFLOAD_SHARED");
    static final Set<String> DECORATIONS = Words.of("__attribute__ __attribute _Alignas __asm__ __asm asm");

    private static final Set<String> TYPES = Words.of("""
            void char short int long float double signed unsigned bool _Bool _Complex __int128 __signed__""");
    private static final Set<String> QUALIFIERS = Words.of("""
            const volatile restrict __restrict __restrict__ __const __volatile__ static extern typedef register auto \
            inline __inline __inline__ _Noreturn __extension__ __global __local __constant __private __kernel""");
    private static final Set<String> TYPE_OPERATORS = Words.of("__typeof__ __typeof typeof _Atomic");
    private static final Set<String> TAGGED = Words.of("struct union enum");
    private static final Set<String> STATEMENTS =
            Words.of("return else do goto case default sizeof if while for switch _Static_assert");
    /** These are no types, although they stand where one could. */
    private static final Pattern MARK = Pattern.compile(
            "(__)?(global|local|constant|private|generic|kernel|(read|write)_only|read_write)|OFFLOAD_.*");

    private static final Pattern GIVEN_TYPE = Pattern.compile("\\w+_t|u?(char|short|int|long|float|double|half)\\d*");

    private final Code code;
    private final Set<String> typedefs = new HashSet<>();
    private final Set<String> objects = new HashSet<>();

    private Parser(Code code) {
        this.code = code;
    }

    static List<Definition> parse(Code code) {
        Parser parser = new Parser(code);
        List<Definition> all = new ArrayList<>();
        for (int at = 0; at < code.size(); ) {
            if (code.isPragma(at) || code.is(at, ";")) {
                at++;
            } else {
                all.add(parser.definition(at));
                at = all.getLast().end();
            }
        }
        return all;
    }

    private Definition definition(int start) {
        List<Declaration> outer = new ArrayList<>();
        List<Declaration> inner = new ArrayList<>();
        int macro = pastDecorations(start);
        Definition.Kind kind = Definition.Kind.DECLARATION;
        int name = -1;
        int after;
        if (code.at(macro).matches("OFFLOAD_(GRID_)?KERNEL") && code.is(macro + 1, "(")) {
            kind = code.is(macro, "OFFLOAD_KERNEL") ? Definition.Kind.LOOP_KERNEL : Definition.Kind.GRID_KERNEL;
            name = macro + 2;
            parameters(code.find(name, ","), inner);
            after = code.closing(macro + 1) + 1;
        } else {
            after = declarations(start, false, outer, inner);
            if (code.is(after, "{") && !outer.isEmpty()) {
                name = outer.getLast().name();
                boolean plain =
                        IntStream.range(start, name).anyMatch(i -> code.at(i).matches("(__)?kernel") && !isOwnType(i));
                kind = plain ? Definition.Kind.PLAIN_KERNEL : Definition.Kind.FUNCTION;
            }
        }
        int body = name >= 0 && code.is(after, "{") ? after : -1;
        int end = Math.min(code.size(), code.closing(code.find(after, ";{")) + 1);
        for (int i = start; i < end; i++) {
            otherNames(i, body >= 0 && i > body ? inner : outer);
            if (i > start
                    && (code.isAny(i - 1, "{};")
                            || code.isPragma(i - 1)
                            || (code.is(i - 2, "for") && code.is(i - 1, "(")))) {
                declarations(i, true, inner, inner);
            }
        }
        return new Definition(kind, start, end, name, body, outer, inner);
    }

    /** Notes a tag, enumerators, a label or the index of a loop, if the token introduces any. */
    private void otherNames(int at, List<Declaration> found) {
        if (code.is(at, "goto") && code.isName(at + 1)) {
            found.add(Declaration.ofName(at + 1));
        } else if (code.is(at, "OFFLOAD_FOR") && code.is(at + 1, "(") && code.isName(at + 2)) {
            found.add(Declaration.ofName(at + 2));
            objects.add(code.at(at + 2));
        } else if (TAGGED.contains(code.at(at))) {
            int tag = pastDecorations(at + 1);
            int brace = code.isName(tag) ? tag + 1 : tag;
            if (brace > tag && code.isAny(brace, "{;")) {
                found.add(Declaration.ofName(tag));
            }
            if (code.is(at, "enum") && code.is(brace, "{")) {
                for (int i = brace; i < code.closing(brace) && code.isName(i + 1); i = code.find(i + 1, ",")) {
                    found.add(Declaration.ofName(i + 1));
                }
            }
        }
    }

    /** Reads the list that starts after a bracket or a comma. */
    private void parameters(int before, List<Declaration> found) {
        for (int at = before; code.isAny(at, "(,"); at = code.find(at + 1, ",")) {
            int typeEnd = specifiers(at + 1, false);
            if (typeEnd > at + 1) {
                declarator(at + 1, typeEnd, typeEnd, found);
            }
        }
    }

    /** Reads a declaration, if one starts here, and returns where it stops. In a block a statement may start instead. */
    private int declarations(int start, boolean inBlock, List<Declaration> found, List<Declaration> parameters) {
        int typeEnd = specifiers(start, inBlock);
        int at = typeEnd;
        for (boolean more = typeEnd > start; more; at += more ? 1 : 0) {
            int count = found.size();
            at = declarator(start, typeEnd, at, found);
            if (found.size() > count && code.is(code.afterName(found.getLast().name()), "(")) {
                parameters(code.afterName(found.getLast().name()), parameters);
            }
            at = code.is(at, "{") ? at : code.find(at, ",;");
            more = code.is(at, ",");
        }
        return at;
    }

    private int specifiers(int start, boolean inBlock) {
        boolean typed = false;
        int at = pastDecorations(start);
        for (; code.isName(at) && !STATEMENTS.contains(code.at(at)); at = pastDecorations(at + 1)) {
            String word = code.at(at);
            if (TAGGED.contains(word)) {
                at = pastDecorations(at + 1);
                at += code.isName(at) && code.is(at + 1, "{") ? 1 : 0;
                at = code.closing(at);
            } else if (TYPE_OPERATORS.contains(word) && code.is(at + 1, "(")) {
                at = code.closing(at + 1);
            } else if (QUALIFIERS.contains(word) || isMark(at, typed)) {
                continue;
            } else if (!TYPES.contains(word) && (typed || (inBlock && at == start && !startsWithType(at)))) {
                break;
            }
            typed = true;
        }
        return typed ? Math.min(at, code.size()) : start;
    }

    private boolean isMark(int at, boolean typed) {
        return (isWord(at + 1) || (typed ? code.is(at + 1, "*") : DECORATIONS.contains(code.at(at + 1))))
                && MARK.matcher(code.at(at)).matches()
                && !isOwnType(at);
    }

    private boolean isOwnType(int at) {
        return code.isTag(at) || typedefs.contains(code.at(at));
    }

    private boolean startsWithType(int at) {
        String word = code.at(at);
        return isWord(at + 1)
                || (code.is(code.is(at + 1, "(") ? at + 2 : at + 1, "*")
                        && !objects.contains(word)
                        && (typedefs.contains(word) || GIVEN_TYPE.matcher(word).matches()));
    }

    private boolean isWord(int at) {
        return code.isName(at) && !DECORATIONS.contains(code.at(at));
    }

    private int declarator(int start, int typeEnd, int from, List<Declaration> found) {
        boolean pointer = false;
        int end = pastDecorations(from);
        int name = end;
        while (code.isAny(name, "*(") || QUALIFIERS.contains(code.at(name)) || isMark(name, true)) {
            pointer |= code.is(name, "*");
            name = pastDecorations(name + 1);
        }
        while (end <= name || code.isAny(end, "([")) {
            if (end >= code.size() || code.isAny(end, ")]},;{")) {
                return end;
            }
            end = pastDecorations(code.closing(end) + 1);
        }
        if (code.isName(name) && !TYPES.contains(code.at(name))) {
            boolean typedef = IntStream.range(start, typeEnd).anyMatch(i -> code.is(i, "typedef"));
            Declaration.Kind kind = typedef
                    ? Declaration.Kind.TYPEDEF
                    : code.is(code.afterName(name), "(") ? Declaration.Kind.FUNCTION : Declaration.Kind.OBJECT;
            (typedef ? typedefs : objects).add(code.at(name));
            found.add(new Declaration(kind, start, typeEnd, name, end, pointer));
        }
        return end;
    }

    private int pastDecorations(int from) {
        int at = from;
        while (DECORATIONS.contains(code.at(at)) && code.is(at + 1, "(")) {
            at = code.closing(at + 1) + 1;
        }
        return at;
    }
}
