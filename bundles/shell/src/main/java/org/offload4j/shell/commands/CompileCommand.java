package org.offload4j.shell.commands;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.offload4j.Images;
import org.offload4j.KernelSource;
import org.offload4j.shell.Problems;

/** The {@code compile} command. */
public final class CompileCommand {
    private static final String PRINT = "--print";
    private static final String FAST_MATH = "--fast-math";

    public static final List<String> OPTIONS = List.of("--targets", "-o", "-D", "-I", FAST_MATH, PRINT);

    static final String HELP = """
        FILE -o OUT, with options anywhere
          --targets LIST    host, x86-64, x86-64-v3, sm_80, gfx942, ve, ve3 and the like, with commas; default: host
          -D NAME[=VALUE]   define a macro
          -I DIR            look for headers there, or for classes if FILE is .java or .class
          --fast-math       let the compiler regroup sums and products of reals
          --print           in place of -o: print the C that a .java or .class file becomes\
        """;

    private static final String USAGE = "; usage: compile FILE -o OUT [--targets LIST] [-D NAME[=VALUE]] [-I DIR]";

    private final Path folder;
    private final List<String> files = new ArrayList<>();
    private final Map<String, List<String>> options = new HashMap<>();

    CompileCommand(List<String> words, Path folder) {
        this.folder = folder;
        for (Deque<String> rest = new ArrayDeque<>(words); !rest.isEmpty(); ) {
            String word = rest.remove();
            if (word.startsWith("-")) {
                readOption(word, rest);
            } else {
                files.add(word);
            }
        }
    }

    /** A value follows as the next word, after an equals sign or, as compilers have it, straight after the letter. */
    private void readOption(String word, Deque<String> rest) {
        String name = word.startsWith("--") ? word.split("=", 2)[0] : word.substring(0, Math.min(2, word.length()));
        if (!OPTIONS.contains(name)) {
            throw Problems.invalid("unknown option " + word + USAGE);
        }
        if (name.equals(PRINT) || name.equals(FAST_MATH)) {
            if (!word.equals(name)) {
                throw Problems.invalid(name + " takes no value");
            }
            options.put(name, List.of());
            return;
        }
        String value =
                word.equals(name) ? rest.poll() : word.substring(name.length()).replaceFirst("^=", "");
        if (value == null || value.isEmpty() || OPTIONS.contains(value)) {
            throw Problems.invalid(name + " needs a value");
        }
        options.computeIfAbsent(name, absent -> new ArrayList<>()).add(value);
    }

    String run(Images images, PrintStream err) {
        KernelSource source = KernelSource.file(folder.resolve(one(files, "source file")));
        for (String definition : values("-D")) {
            String[] parts = definition.split("=", 2);
            source = source.define(parts[0], parts.length == 2 ? parts[1] : "1");
        }
        for (String include : values("-I")) {
            source = source.include(folder.resolve(include));
        }
        if (options.containsKey(FAST_MATH)) {
            source = source.fastMath();
        }
        if (options.containsKey(PRINT)) {
            if (options.containsKey("-o")) {
                throw Problems.invalid("--print builds nothing, so it takes no -o");
            }
            return images.translate(source)
                    .text()
                    .orElseThrow(() -> Problems.invalid("--print is for a .java or .class file"))
                    .stripTrailing();
        }
        Path out = folder.resolve(one(values("-o"), "-o"));
        List<String> targets = options.getOrDefault("--targets", List.of("host")).stream()
                .flatMap(list -> Stream.of(list.split(",", -1)))
                .map(String::strip)
                .distinct()
                .toList();
        byte[] container = images.compile(source, targets, err::println);
        write(container, out, source.path());
        return "wrote " + out + ", " + Reports.size(container.length) + ", for " + String.join(", ", targets);
    }

    /** The file is replaced in one step, so a failure leaves the old one whole. */
    private static void write(byte[] container, Path out, Path source) {
        Path draft = out.resolveSibling("." + out.getFileName() + "." + UUID.randomUUID());
        try {
            if (Files.exists(out) && (!Files.isRegularFile(out) || Files.isSameFile(out, source))) {
                throw Problems.invalid(
                        "cannot write " + out + ": it is " + (Files.isRegularFile(out) ? "the source" : "not a file"));
            }
            Files.write(draft, container);
            Files.move(draft, out, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            draft.toFile().delete();
            throw Problems.io("write", out, e);
        }
    }

    private List<String> values(String option) {
        return options.getOrDefault(option, List.of());
    }

    private static String one(List<String> given, String what) {
        if (given.size() != 1) {
            throw Problems.invalid("expected one " + what + ", but got " + given.size() + USAGE);
        }
        return given.getFirst();
    }
}
