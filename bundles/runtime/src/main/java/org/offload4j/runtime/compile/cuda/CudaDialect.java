package org.offload4j.runtime.compile.cuda;

import java.util.Set;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.runtime.compile.source.Digests;
import org.offload4j.runtime.compile.source.Flattener;
import org.offload4j.runtime.compile.source.Macros;
import org.offload4j.runtime.compile.source.NameGuards;
import org.offload4j.runtime.compile.source.SourceFiles;
import org.offload4j.runtime.compile.source.Tokens;

/**
 * Turns C into the C++ that NVRTC and nvcc compile, together with device-rtl's cuda/dialect.h.
 *
 * <p>It works on tokens, and knows no types. What it misses makes the compiler refuse the source, which then goes to
 * clang. So each rule must either keep the meaning or cause an error.
 */
public final class CudaDialect {
    /** The prefix for a C name that is a keyword in C++. The class Signatures removes it again. */
    private static final String RENAMED = "offload__c_";

    private static final String NAMESPACE = "offload__c";
    private static final Pattern MANGLED = Pattern.compile("\\b_ZN10" + NAMESPACE + "\\d+([\\w$]+)E\\b");
    private static final Pattern EXPORTED =
            Pattern.compile("(?m)^\\.visible \\.(?:global|const) [^=;]*?(" + MANGLED + ")");

    /** The keywords of C++ and CUDA, and the macros by which a header would take this for C++ or for the host. */
    private static final Set<String> TAKEN = Set.of("""
            and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept consteval constexpr constinit \
            const_cast co_await co_return co_yield decltype delete dynamic_cast explicit export friend mutable \
            namespace new noexcept not not_eq nullptr operator or or_eq private protected public reinterpret_cast \
            requires static_cast template this throw try typeid typename using virtual xor xor_eq \
            __device__ __host__ __global__ __shared__ __constant__ __forceinline__ __noinline__ \
            __cplusplus __CUDACC__ __NVCC__ __x86_64__ __aarch64__ __linux__ __SSE__ __SSE2__""".split(" ", -1));

    /** Includes of these headers are removed, because cuda/dialect.h declares what they would. */
    private static final Pattern STANDARD_HEADER = Pattern.compile(
            "(?m)^\\h*+#\\h*+include\\h*+<(std(int|def|bool|align|io|lib)|limits|float|math|string)\\.h>");

    private static final Set<String> QUALIFIERS = Set.of("const", "volatile", "__global", "__local", "__constant");
    private static final Set<String> RESTRICTS = Set.of("restrict", "__restrict", "__restrict__");

    /**
     * NVIDIA's numbers for a division by zero, two bad shifts, a truncated constant, an index out of range, a bad format, = for
     * ==, a variable that is not set, a missing return and #warning.
     */
    private static final String WARNINGS_ABOUT_C = "39|62|63|69|175|181|187|549|940|1105";

    private final boolean nvrtc;
    private final Set<String> returns;
    /** The macros that paste or quote tokens. Their arguments may be used as text, so they are not renamed. */
    private final Set<String> textual;

    private CudaDialect(Macros macros, boolean nvrtc) {
        this.nvrtc = nvrtc;
        returns = GnuForNvrtc.returnsOf(macros);
        textual = macros.holding("#"::equals);
    }

    /** Changes with the translation, so that the cache serves no image of an earlier one. */
    public static String version() {
        return Digests.ofClasses(
                CudaDialect.class,
                DeviceQualifiers.class,
                Enumerations.class,
                GnuForNvrtc.class,
                Flattener.class,
                NameGuards.class,
                Tokens.class,
                Ptx.class);
    }

    /** One text, which includes none of our headers and none of the user's. */
    public static String of(SourceFiles files, NameGuards nameGuards, boolean nvrtc) {
        if (files.asksForHeaders()) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED, files.source().path() + " uses __has_include, which needs clang");
        }
        return new Flattener(files, nameGuards, new CudaDialect(nameGuards.macros(), nvrtc)::translate)
                .header("offload/cuda/dialect.h")
                .line("namespace " + NAMESPACE + " {")
                .source()
                .line("\n}")
                .toString();
    }

    /** Gives kernels and globals the names that they have in the source. */
    public static String withSourceNames(String ptx) {
        Set<String> exported = Set.copyOf(
                EXPORTED.matcher(ptx).results().map(name -> name.group(1)).toList());
        return MANGLED.matcher(ptx)
                .replaceAll(name -> exported.contains(name.group()) ? "$1" : "$0")
                .replace(RENAMED, "");
    }

    /** Puts a compiler's messages into the source's own words, and into the form that C compilers use. */
    public static String asInC(String diagnostics) {
        // The indented lines quote the translation, and the other warnings may be about it.
        return diagnostics
                .replaceAll("(?m)^(\\h.*|.*\\): warning(?! #(" + WARNINGS_ABOUT_C + ")-D).*|Remark: .*)?\\R", "")
                .replace(NAMESPACE + "::", "")
                .replace(RENAMED, "")
                .replaceAll("offload__pointer<([^<>]*)>", "$1")
                .replaceAll("\\((\\d+)\\): (?:catastrophic )?(error|warning)(?: #\\d+(?:-D)?)?:", ":$1: $2:");
    }

    private String translate(String file) {
        Tokens tokens = new Tokens(STANDARD_HEADER.matcher(file).replaceAll(""));
        new Enumerations(tokens).apply();
        // Each step reads what the one before has written.
        tokens = new Tokens(tokens.toString());
        if (nvrtc) {
            new GnuForNvrtc(tokens, returns).apply();
            tokens = new Tokens(tokens.toString());
        }
        new DeviceQualifiers(tokens).apply();
        for (int i = 0; i < tokens.size(); i++) {
            if (!tokens.directive(i).matches("include|pragma")) {
                translate(tokens, i);
            }
        }
        return tokens.toString();
    }

    private void translate(Tokens tokens, int index) {
        String token = tokens.at(index);
        if (TAKEN.contains(token)) {
            int macro = tokens.isWholeArgument(index) ? tokens.opening(index) - 1 : -1;
            boolean text = textual.contains(tokens.at(macro)) && !tokens.isMacroName(macro);
            tokens.set(index, text ? token : RENAMED + token);
        } else if (token.equals("void")) {
            voidPointer(tokens, index);
        } else if (tokens.is(index - 1, "[") && (token.equals("static") || RESTRICTS.contains(token))) {
            tokens.set(index, "");
        } else if (token.equals("(") && tokens.isName(index + 1) && tokens.startsExpression(index)) {
            compoundLiteral(tokens, index);
        }
    }

    /** Makes void * the class offload__pointer. The original stays between its brackets, for the kernel's signature. */
    private static void voidPointer(Tokens tokens, int index) {
        int star = index + 1;
        while (QUALIFIERS.contains(tokens.at(star))) {
            star++;
        }
        if (tokens.is(star, "*")) {
            int first = index;
            while (QUALIFIERS.contains(tokens.at(first - 1)) && tokens.isCode(first - 1) == tokens.isCode(index)) {
                first--;
            }
            tokens.insert(first, "offload__pointer<");
            tokens.set(star, "*> ");
            if (RESTRICTS.contains(tokens.at(star + 1))) {
                tokens.set(star + 1, "");
            }
            // In "void *a, *b" the second star is now part of the type too.
            for (int i = star;
                    i < tokens.size()
                            && !tokens.is(i, ";")
                            && tokens.nesting(i) >= 0
                            && tokens.isCode(i) == tokens.isCode(star);
                    i++) {
                if (tokens.is(i, "{") && tokens.is(i - 1, ")")) {
                    break;
                } else if (tokens.nesting(i) > 0) {
                    i = tokens.closing(i);
                } else if (tokens.is(i, ",") && tokens.is(i + 1, "*") && !tokens.is(star + 1, ",")) {
                    tokens.set(i + 1, "");
                }
            }
        }
    }

    /** (T){...} becomes a temporary. That dies with its expression, unlike C's literal, so nothing may point to it. */
    private static void compoundLiteral(Tokens tokens, int open) {
        int close = tokens.closing(open);
        boolean declarator = tokens.is(open - 1, ")") && tokens.isCode(open);
        if (tokens.is(close + 1, "{") && !declarator) {
            tokens.set(open, tokens.is(open - 1, "&") ? " a_pointer_to_a_compound_literal<" : " offload__literal<");
            tokens.set(close, ">");
        }
    }
}
