package org.offload4j.runtime.compile.preprocessor;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.offload4j.runtime.compile.preprocessor.Environment.File;

/**
 * Preprocesses a source without knowing the macros of the compiler that will get it.
 *
 * <p>A condition such as {@code #ifdef cl_khr_fp64} is answered both ways, and each answer gets a pass of its own. The
 * result has the whole program once for each outcome, under conditions that the compiler decides. Most sources ask
 * nothing, and have one variant.
 */
public final class Variants {
    private final List<File> files;
    private final Environment environment;
    private final Function<List<Token>, String> writer;
    private final Budget budget;
    private final Map<Path, List<List<Token>>> lexed = new HashMap<>();

    private Variants(List<File> files, Environment environment, Function<List<Token>, String> writer) {
        this.files = files;
        this.environment = environment;
        this.writer = writer;
        budget = new Budget(files.getLast().path().toString());
    }

    /**
     * The files are read one after the other. The writer turns one variant's tokens into whole lines, and may throw a
     * {@link SourceError}. Such errors become {@code #error} directives.
     *
     * @throws org.offload4j.OffloadException if the source is too large, or has too many variants
     */
    public static String of(List<File> files, Environment environment, Function<List<Token>, String> writer) {
        return new Variants(files, environment, writer).assuming(Map.of());
    }

    private String assuming(Map<String, Boolean> answers) {
        try {
            return writer.apply(new Pass(environment, this::lines, answers, budget).run(files));
        } catch (SourceError e) {
            return e.asDirectives();
        } catch (Conditions.Undecided e) {
            budget.spendFork(e.condition);
            String yes = assuming(with(answers, e.condition, true));
            String no = assuming(with(answers, e.condition, false));
            return yes.equals(no) ? yes : "#if " + e.condition + "\n" + yes + "#else\n" + no + "#endif\n";
        }
    }

    private static Map<String, Boolean> with(Map<String, Boolean> answers, String condition, boolean answer) {
        Map<String, Boolean> more = new HashMap<>(answers);
        more.put(condition, answer);
        return more;
    }

    private List<List<Token>> lines(File file) {
        String name = String.valueOf(file.path().getFileName()).replaceAll("[\\\\\"\\p{Cntrl}]", "?");
        return lexed.computeIfAbsent(file.path(), _ -> Lexer.lines('"' + name + '"', file.text(), budget));
    }
}
