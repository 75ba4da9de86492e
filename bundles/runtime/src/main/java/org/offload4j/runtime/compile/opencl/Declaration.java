package org.offload4j.runtime.compile.opencl;

/**
 * One name that a source declares. The numbers are indices of tokens.
 *
 * @param start the first specifier
 * @param typeEnd where the specifiers end
 * @param end where the declarator ends, before any initialiser
 * @param pointer whether the declarator has a star
 */
record Declaration(Kind kind, int start, int typeEnd, int name, int end, boolean pointer) {
    enum Kind {
        /** A variable, a parameter or a member. */
        OBJECT,
        FUNCTION,
        TYPEDEF,
        /** A tag, an enumerator or a label. */
        OTHER
    }

    static Declaration ofName(int name) {
        return new Declaration(Kind.OTHER, name, name, name, name + 1, false);
    }
}
