package org.offload4j.runtime.compile.opencl;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.offload4j.runtime.compile.preprocessor.Environment.File;
import org.offload4j.runtime.compile.preprocessor.Token;
import org.offload4j.runtime.compile.preprocessor.Variants;
import org.offload4j.runtime.compile.source.SourceFiles;

/**
 * Turns C into the OpenCL C that a driver builds, together with device-rtl's layers/opencl.h.
 *
 * <p>OpenCL C has no variadic macros, and a macro can hide a type or a kernel, so the source's own macros are expanded
 * here. The rules then work on tokens and declarations, and know no types of expressions. Each must keep C's meaning or
 * cause an error. What only OpenCL C has, such as its vectors, passes through.
 */
public final class OpenClDialect {
    private static final Pattern OUR_HEADER = Pattern.compile("(offload|assert|offload/java)\\.h");

    private static final String PREDEFINED = """
            #define __STDC_VERSION__ 201710L
            #define __SIZEOF_LONG_LONG__ 8
            #define __LONG_LONG_MAX__ 9223372036854775807L
            """;

    private OpenClDialect() {}

    /** One text that includes nothing. A source that does not include offload.h is plain OpenCL C, and gives none. */
    public static Optional<String> of(SourceFiles files) {
        if (!files.mention(OUR_HEADER)) {
            return Optional.empty();
        }
        Path main = files.source().path();
        File definitions =
                new File(Path.of("/<command line>"), PREDEFINED + String.join(" /**/\n", files.definitions()));
        Surroundings surroundings = new Surroundings(files);
        String text = Variants.of(
                List.of(definitions, new File(main, files.text(main))), surroundings, OpenClDialect::translate);
        String prelude = files.isFromJava() ? Prelude.of("offload/java.h") : Prelude.TEXT;
        return surroundings.includesOffload() ? Optional.of(prelude + text) : Optional.empty();
    }

    private static String translate(List<Token> tokens) {
        Code code = new Code(tokens);
        Outline outline = new Outline(code);
        Recursion.refuse(code, outline);
        // The first three replace single tokens, and the others add to what they have written.
        Names.apply(code, outline);
        new Spellings(code, outline).apply();
        Names.dropLibraryPrototypes(code, outline);
        new LaunchContext(code, outline).apply();
        new Entries(code, outline).apply();
        new OptionalFeatures(code, outline).apply();
        return code.toString();
    }
}
