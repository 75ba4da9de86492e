package org.offload4j.runtime.compile.opencl;

import java.util.List;
import java.util.stream.IntStream;

/**
 * A function, a kernel or a declaration at the top level of a source. The numbers are indices of tokens.
 *
 * @param name the name of the function or kernel, or -1 if it has no body
 * @param body the opening brace of the body, or -1
 * @param outer what it declares for the rest of the source
 * @param inner what it declares for itself alone, or as members
 */
record Definition(Kind kind, int start, int end, int name, int body, List<Declaration> outer, List<Declaration> inner) {
    enum Kind {
        LOOP_KERNEL,
        GRID_KERNEL,
        /** Written with OpenCL's own keyword. */
        PLAIN_KERNEL,
        FUNCTION,
        DECLARATION
    }

    boolean isOverload(Code code) {
        return IntStream.range(start, body).anyMatch(i -> code.at(i).matches("_*overloadable_*"));
    }

    boolean isOurKernel() {
        return kind == Kind.LOOP_KERNEL || kind == Kind.GRID_KERNEL;
    }

    boolean isKernel() {
        return isOurKernel() || kind == Kind.PLAIN_KERNEL;
    }
}
