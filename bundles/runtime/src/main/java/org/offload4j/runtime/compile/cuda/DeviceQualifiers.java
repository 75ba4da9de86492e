package org.offload4j.runtime.compile.cuda;

import java.util.stream.IntStream;
import org.offload4j.runtime.compile.source.Tokens;

/** A step of {@link CudaDialect}: adds __device__ to functions and variables, which would otherwise be the host's. */
record DeviceQualifiers(Tokens tokens) {
    void apply() {
        for (int i = 0; i < tokens.size(); i++) {
            // A macro may define static functions. The qualifier is harmless on a function's static variable.
            if (tokens.is(i, "static") && tokens.directive(i).equals("define")) {
                tokens.insert(i, "__device__ ");
            }
        }
        for (int start = 0; start < tokens.size(); ) {
            if (!tokens.isCode(start) || !tokens.isName(start)) {
                start++;
            } else if (tokens.is(start, "extern") && tokens.at(start + 1).startsWith("\"")) {
                // The start of a header's guard for C++, which the preprocessor leaves out.
                start += 2;
            } else if (tokens.is(start + 1, "(") && !tokens.at(start).matches("__attribute__|_Alignas|_*typeof_*")) {
                // A macro, such as a kernel's, whose body may be a macro too.
                int end = tokens.closing(start + 1);
                end += tokens.at(start).endsWith("_KERNEL") && tokens.isName(end + 1) && !tokens.is(end + 2, "(")
                        ? 1
                        : 0;
                start = (tokens.is(end + 1, "{") ? tokens.closing(end + 1) : end) + 1;
            } else {
                int end = endOfDeclaration(start);
                mark(start, end);
                start = end + 1;
            }
        }
    }

    private int endOfDeclaration(int start) {
        boolean initialised = false;
        for (int i = start; i < tokens.size(); i++) {
            if (tokens.isCode(i)) {
                initialised |= tokens.is(i, "=");
                boolean body = tokens.is(i, "{") && tokens.is(i - 1, ")") && !initialised && !endsAttribute(i - 1);
                i = tokens.nesting(i) > 0 ? tokens.closing(i) : i;
                if (body || tokens.is(i, ";")) {
                    return i;
                }
            }
        }
        return tokens.size();
    }

    private boolean endsAttribute(int index) {
        return tokens.is(index - 1, ")")
                && IntStream.range(index - 12, index)
                        .anyMatch(i -> tokens.is(i, "struct") && tokens.is(i + 1, "__attribute__"));
    }

    private void mark(int start, int end) {
        if (tokens.is(start, "OFFLOAD_GLOBAL")) {
            // C++ exports a constant only if it is declared extern.
            if (tokens.has("=", start, end) && tokens.has("const", start, end)) {
                tokens.insert(start, "extern ");
            }
        } else if (!tokens.at(start).matches("typedef|OFFLOAD_SHARED") && !isOnlyAType(start, end)) {
            tokens.insert(start, "__device__ ");
        }
    }

    private boolean isOnlyAType(int start, int end) {
        return tokens.at(start).matches("struct|union|enum")
                && (tokens.is(end - 1, "}") || end == start + 2 || endsInAttribute(start, end));
    }

    private boolean endsInAttribute(int start, int end) {
        return IntStream.range(start, end)
                .anyMatch(i ->
                        tokens.is(i, "}") && tokens.is(i + 1, "__attribute__") && tokens.closing(i + 2) == end - 1);
    }
}
