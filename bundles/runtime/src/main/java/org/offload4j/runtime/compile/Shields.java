package org.offload4j.runtime.compile;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Keeps a source and our headers out of each other's way, by directives around the headers. A source may be older than
 * a name that they have gained, whether as a function such as min, or as a mere parameter such as rows.
 *
 * @param ownNames the macros that our headers are to take back
 * @param macros the source's own, which our headers are not to see
 * @param layer a backend's own layer, which counts as one of our headers
 */
record Shields(Set<String> ownNames, Macros macros, String layer) {
    /** A source that defines one of these means it for our headers too, or they have it from the compiler. */
    private static final String SHARED =
            "_.*|OFFLOAD_.*|offload_.*|[A-Z0-9_]+|bool|true|false|assert|printf|(m|c|re)alloc|free"
                    + "|char|short|int|long|float|double|signed|unsigned|void|const|static|inline|restrict|volatile|is[a-z]+";

    /** As the first release was, which no source of that time can clash with. */
    Shields withoutAddedNames() {
        return new Shields(new TreeSet<>(OwnNames.ADDED), macros, layer);
    }

    /** A header as this source is to get it. */
    String around(String header, String text) {
        if (header.equals("offload.h")) {
            Set<String> hidden = macros.all().stream()
                    .map(Macros.Macro::name)
                    .filter(name -> !name.matches(SHARED)
                            && !ownNames.contains(name)
                            && DeviceHeaders.haveVariable(name, layer))
                    .collect(Collectors.toCollection(TreeSet::new));
            return wrap(hidden, this::hide, text, this::restore);
        }
        // A macro that is there already, from the source or from the C library, stays.
        return wrap(
                OwnNames.HEADERS.contains(header) ? ownNames : Set.of(),
                name -> "#ifndef %1$s\n#define %2$s\n#endif\n".formatted(name, flag(header, name)),
                text,
                name -> "#ifdef %2$s\n#undef %2$s\n#undef %1$s\n#endif\n".formatted(name, flag(header, name)));
    }

    private static String flag(String header, String name) {
        return "OFFLOAD__OWN_" + OwnNames.HEADERS.indexOf(header) + "_" + name;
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

    /** NVRTC ignores pop_macro, so there the definition is repeated, if it is clear which. */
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
