package org.offload4j.javakernels.emit;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gives things their names in C. Each ends in _, which no keyword, macro or library function of any target does. */
final class Names {
    private final Map<Object, String> given = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();
    private final Set<String> taken = new HashSet<>();
    private final @Nullable Names outer;

    /** @param outer the names of the file, all of which have been given, if these are a function's */
    Names(@Nullable Names outer) {
        this.outer = outer;
    }

    String of(Object thing, String hint) {
        if (outer != null && outer.given.containsKey(thing)) {
            return outer.of(thing, hint);
        }
        return given.computeIfAbsent(thing, _ -> unused(hint));
    }

    private String unused(String hint) {
        String stem =
                hint.replaceAll("[^A-Za-z0-9]+", "_").replaceAll("^_|_$", "").replaceFirst("^(?![A-Za-z])", "v");
        while (true) {
            int count = counts.merge(stem, 1, Integer::sum);
            String name = stem + (count == 1 ? "" : count) + "_";
            if ((outer == null || !outer.taken.contains(name)) && taken.add(name)) {
                return name;
            }
        }
    }
}
