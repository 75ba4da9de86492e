package org.offload4j.itests.vendors;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.offload4j.itests.support.Command;

/** Compares what a backend declares in Java with a vendor's header, by having a compiler describe the latter. */
final class Declarations {
    private static final String DESCRIBE = """
        extern "C" int printf(const char *, ...);
        template <class T> constexpr char letter() { return __is_floating_point(T) ? 'f' : sizeof(T) == 8 ? 'l' : sizeof(T) < 8 ? 'i' : '?'; }
        template <class R, class... A> void show(const char *name, R (*)(A...)) {
            char letters[] = {letter<A>()..., 0};
            printf("%s %s\\n", name, letters);
        }
        """;

    private Declarations() {}

    /** The classes are an enum of functions with their parameters, and a class of constants. */
    static void assertMatch(Path folder, Path jar, String functions, String constants, String preamble, Path include)
            throws Exception {
        Command.assumeInstalled("clang-22");
        List<String> expected = new ArrayList<>();
        StringBuilder source = new StringBuilder(preamble + "\n" + DESCRIBE + "int main() {\n");
        try (var loader = new URLClassLoader(new URL[] {jar.toUri().toURL()})) {
            for (Object function : loader.loadClass(functions).getEnumConstants()) {
                expected.add(function + " " + read(function.getClass().getDeclaredField("parameters"), function));
                source.append("show(\"%s\", (decltype(&%1$s))0);\n".formatted(function));
            }
            for (Field constant : loader.loadClass(constants).getDeclaredFields()) {
                if (constant.getType().isPrimitive()) {
                    expected.add(constant.getName() + " " + read(constant, null));
                    source.append("printf(\"%s %%ld\\n\", (long)(%1$s));\n".formatted(constant.getName()));
                }
            }
        }
        Files.writeString(folder.resolve("declared.cpp"), source + "}");
        Command.succeed(folder, "clang-22 -w -std=c++17 -fno-exceptions declared.cpp -o declared -I", include);
        assertThat(Command.succeed(folder, "./declared").lines())
                .hasSizeGreaterThan(30)
                .containsExactlyElementsOf(expected);
    }

    private static Object read(Field field, Object owner) throws IllegalAccessException {
        field.setAccessible(true);
        return field.get(owner);
    }
}
