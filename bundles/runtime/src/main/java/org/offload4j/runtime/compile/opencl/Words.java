package org.offload4j.runtime.compile.opencl;

import java.util.Set;

/** Makes a set from a list of words, which is easier to read than so many strings. */
final class Words {
    private Words() {}

    static Set<String> of(String separatedBySpaces) {
        return Set.of(separatedBySpaces.split(" +", -1));
    }
}
