package org.offload4j.runtime.compile.preprocessor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.OffloadException;

/** The preprocessor, against the C compiler's. */
class VariantsTest {
    private static final Map<String, String> HEADERS = Map.of(
            "once.h", "#pragma once\nonce __FILE__\n",
            "guarded.h", "#ifndef _GUARDED\n#define _GUARDED\nguarded\n#include \"guarded.h\"\n#endif",
            "endless.h", "#include \"endless.h\"\n");

    private static final Environment ENVIRONMENT = new Environment() {
        @Override
        public Optional<File> header(Path from, boolean quoted, String name) {
            return Optional.ofNullable(HEADERS.get(name)).map(text -> new File(Path.of(name), text));
        }

        @Override
        public Presence presence(String macro) {
            return macro.startsWith("_") ? Presence.UNKNOWN : Presence.UNDEFINED;
        }
    };

    @TempDir
    Path folder;

    private static String preprocess(String source) {
        return Variants.of(
                List.of(new Environment.File(Path.of("k.c"), source)),
                ENVIRONMENT,
                tokens -> tokens.stream().map(Token::text).collect(joining(" ")) + "\n");
    }

    private void assertAsTheCompiler(String source) throws IOException, InterruptedException {
        for (Map.Entry<String, String> header : HEADERS.entrySet()) {
            Files.writeString(folder.resolve(header.getKey()), header.getValue());
        }
        Files.writeString(folder.resolve("k.c"), source);
        Process compiler = new ProcessBuilder("cc", "-std=gnu17", "-w", "-undef", "-E", "-P", "k.c")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        String expected = new String(compiler.getInputStream().readAllBytes(), UTF_8);
        assertThat(compiler.waitFor()).as(expected).isZero();
        assertThat(preprocess(source).split(";", -1))
                .containsExactly(preprocess(expected).split(";", -1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n"})
    void theCornersOfTheLanguageAreTheCompilers(String newline) throws Exception {
        assertAsTheCompiler("""
            #define self self + 1
            #define ping(x) pong(x) x
            #define pong(x) ping(x) self
            #define none
            #define call(f) f(2)
            self; ping(ping(1)); call(ping); ping none (3); ping
            (4);
            #define text(...) #__VA_ARGS__
            #define expanded(...) text(__VA_ARGS__)
            text( a  +"b\\n"/**/'"' , self); expanded(-self(none)); text();
            #define join(a, b, c) a ## b ## c
            join(1, e, +) join(, , ) join(se, , lf) join(<, <, =) join(x y, , z w) join(none, 1, ) join(, ping, )(5);
            #define log(format, rest...) print(format, ## rest)
            #define maybe(a, ...) a __VA_OPT__(, (__VA_ARGS__)) end
            log(1) log(1, self, 3); maybe(1) maybe(1, none) maybe(1, 2, 3);
            #define lo\\
            ng 0x1p-3f /* a comment
            # error */ + 1.e+5 // and \\
            more
            long __LINE__ __COUNTER__ __COUNTER__ a+++b "/*" L'x';
            %:define digraph <: :>
            ping(
            #ifdef none
              yes
            #else
              it's skipped
            #endif
            );
            #pragma push_macro("self")
            #undef self
            self
            #pragma pop_macro("self")
            self;
            #define header "once.h"
            #include header
            #include "once.h"
            #if __has_include("guarded.h") && !__has_include(<absent.h>) && defined(header) && 'a' + '\\n' == 107
            #include "guarded.h"
            #elif 1 / 0
            #endif
            #line 70 "other.c"
            __LINE__ __FILE__
            """.replace("\n", newline));
    }

    @Test
    void randomMacrosExpandAsTheCompilers() throws Exception {
        Random random = new Random(1);
        StringBuilder source = new StringBuilder();
        for (int round = 0; round < 300; round++) {
            source.append("#undef A\n#undef B\n#undef F\n#undef G\n");
            for (String macro : List.of("A", "B")) {
                source.append("#define " + macro + " " + phrase(random, 2, "A", "B", "F", "G", "1") + "\n");
            }
            source.append("#define F(x) " + phrase(random, 2, "A", "F", "G", "x", "x", "+") + "\n");
            source.append(
                    "#define G(...) " + phrase(random, 2, "B", "F", "__VA_ARGS__", "A##B", "__VA_OPT__(F)") + "\n");
            source.append(phrase(random, 2, "A", "B", "F", "G", "z") + ";\n");
        }
        assertAsTheCompiler(source.toString());
    }

    private static String phrase(Random random, int depth, String... words) {
        return IntStream.range(0, random.nextInt(4))
                .mapToObj(_ -> depth > 0 && random.nextInt(3) == 0
                        ? "(" + phrase(random, depth - 1, words) + ")"
                        : words[random.nextInt(words.length)])
                .collect(joining(" "));
    }

    @Test
    void randomConditionsHoldAsForTheCompiler() throws Exception {
        Random random = new Random(2);
        assertAsTheCompiler(IntStream.range(0, 1000)
                .mapToObj(i -> "#if %s\nyes %d;\n#else\nno;\n#endif\n".formatted(condition(random, 4), i))
                .collect(joining()));
    }

    private static String condition(Random random, int depth) {
        String[] leaves = {"0", "1", "2u", "-3", "017", "0xffffffffffffffff", "9LL", "name", "defined name", "'\\377'"};
        String[] forms = {
            "%s + %s",
            "%s - %s",
            "%s * %s",
            "(%s / ((%s) | 1))",
            "(%s %% ((%s) | 1))",
            "%s < %s",
            "%s >= %s",
            "%s == %s",
            "%s & %s",
            "%s ^ %s",
            "%s && %s",
            "%s || %s",
            "(%s ? %s : -1)",
            "!%s != ~%s",
            "(%s >> ((%s) & 7))"
        };
        return depth == 0 || random.nextInt(5) == 0
                ? leaves[random.nextInt(leaves.length)]
                : forms[random.nextInt(forms.length)].formatted(
                        condition(random, depth - 1), condition(random, depth - 1));
    }

    @Test
    void aQuestionForTheCompilerGivesAVariantForEachAnswer() {
        assertThat(preprocess("""
            #ifdef _WIDE
            #define real double
            #elif _VERSION > 2 + 1
            #error too new
            #else
            #define real float
            #endif
            #if !defined(_WIDE)
            narrow
            #endif
            #ifdef _UNUSED
            #endif
            real x;
            """)).isEqualTo("""
            #if defined _WIDE
            double x ;
            #else
            #if _VERSION > 2 + 1
            #line 4 "k.c"
            #error too new\s
            #else
            narrow float x ;
            #endif
            #endif
            """);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        '#if 1'                        | no #endif
        '#endif'                       | without #if
        '#if 1~#else~#else~#endif'     | after #else
        '#if 1 +~#endif'               | not a valid expression
        '#if 1 / 0~#endif'             | divides by zero
        '#if defined~#endif'           | lacks its operand
        '#define'                      | needs the name
        '#define f(a,'                 | malformed
        '#define f(a) a ##'            | either end
        '#define f(a) a~f(1, 2)'       | takes 1 arguments, not 2
        '#define f(a) a~f(1'           | never closed
        '#define f(a) a ## +~f(x)'     | no valid token
        '#include <absent.h>'          | <absent.h> was not found
        '#include "endless.h"'         | nested more than
        '#frobnicate'                  | not a directive
        '/* open'                      | comment is never closed
        '_Pragma(1)'                   | one string
        """)
    void aMistakeBecomesAnErrorDirective(String source, String message) {
        assertThat(preprocess(source.replace('~', '\n'))).startsWith("#line ").contains("#error ", message);
    }

    @Test
    void runawaySourcesAreRefused() {
        String doubling = IntStream.range(0, 60)
                .mapToObj(i -> "#define m%d m%d m%2$d\n".formatted(i, i + 1))
                .collect(joining());
        assertThatThrownBy(() -> preprocess(doubling + "#define m60\nm0"))
                .isInstanceOf(OffloadException.class)
                .hasMessageContaining("k.c is too large");
        String questions = IntStream.range(0, 30)
                .mapToObj("#ifdef _Q%d\n#endif\n"::formatted)
                .collect(joining());
        assertThatThrownBy(() -> preprocess(questions)).hasMessageContaining("over 1024 combinations");
        assertThat(preprocess("#define f(x) x\n" + "f(".repeat(300) + ")".repeat(300)))
                .contains("nested more than");
        assertThat(preprocess("#if " + "(".repeat(9000) + "\n#endif")).contains("not a valid expression");
    }
}
