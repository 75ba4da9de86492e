package org.offload4j.runtime.compile.source;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Prevents clashes between a source's names and those of our headers, by wrapping the headers in directives. An older
 * source may define a function that the headers have since gained, such as min, or a macro with the name of one of their
 * variables, such as rows.
 *
 * @param redefined the macros of our headers that the source defines itself, which are undefined after the header
 * @param macros the source's macros, which are hidden while our headers are read
 * @param layer a backend's own layer, which counts as one of our headers
 */
public record NameGuards(Set<String> redefined, Macros macros, String layer) {
    /** Macros with these names are never hidden: the source means them for our headers too, or they are the compiler's. */
    private static final String SHARED =
            "_.*|OFFLOAD_.*|offload_.*|[A-Z0-9_]+|bool|true|false|assert|printf|(m|c|re)alloc|free"
                    + "|char|short|int|long|float|double|signed|unsigned|void|const|static|inline|restrict|volatile|is[a-z]+";

    /** Guards that remove every name added since the first release, so that no source of that time can clash. */
    public NameGuards withoutAddedNames() {
        return new NameGuards(new TreeSet<>(RedefinedNames.ADDED), macros, layer);
    }

    /** Wraps one of our headers in the directives that this source needs. */
    String around(String header, String text) {
        if (header.equals("offload.h")) {
            Set<String> hidden = macros.all().stream()
                    .map(Macros.Macro::name)
                    .filter(name -> !name.matches(SHARED) && DeviceHeaders.haveVariable(name, layer))
                    .collect(Collectors.toCollection(TreeSet::new));
            return wrap(hidden, this::hide, text, this::restore);
        }
        // A macro that is there already, from the source or from the C library, stays.
        return wrap(
                RedefinedNames.HEADERS.contains(header) ? redefined : Set.of(),
                name -> "#ifndef %1$s\n#define %2$s\n#endif\n".formatted(name, flag(header, name)),
                text,
                name -> "#ifdef %2$s\n#undef %2$s\n#undef %1$s\n#endif\n".formatted(name, flag(header, name)));
    }

    private static String flag(String header, String name) {
        return "OFFLOAD__OWN_" + RedefinedNames.HEADERS.indexOf(header) + "_" + name;
    }

    private String hide(String name) {
        return """
            #ifdef %1$s
            #define OFFLOAD__HIDDEN_%1$s
            #pragma push_macro("%1$s")
            #undef %1$s
            #endif
            """.formatted(name);
    }

    /** NVRTC ignores pop_macro, so the definition is repeated for it, provided that the source has only one. */
    private String restore(String name) {
        List<Macros.Macro> definitions = macros.named(name);
        boolean clear = definitions.stream().skip(1).allMatch(Macros.Macro::isDefault);
        return """
            #ifdef OFFLOAD__HIDDEN_%1$s
            #undef OFFLOAD__HIDDEN_%1$s
            #undef %1$s
            #pragma pop_macro("%1$s")
            #ifndef %1$s
            %2$s#endif
            #endif
            """.formatted(
                name, clear ? definitions.getFirst().directive() : "#error define " + name + " after offload.h\n");
    }

    private static String wrap(
            Collection<String> names, Function<String, String> before, String text, Function<String, String> after) {
        return names.isEmpty()
                ? text
                : names.stream().map(before).collect(Collectors.joining()) + "#line 1\n" + text
                        + names.stream().map(after).collect(Collectors.joining());
    }
}
