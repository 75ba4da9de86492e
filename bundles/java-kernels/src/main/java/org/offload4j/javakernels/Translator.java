package org.offload4j.javakernels;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.offload4j.KernelSource;
import org.offload4j.Program;
import org.offload4j.Work;
import org.offload4j.internal.JavaTranslator;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.read.KernelReader;
import org.offload4j.javakernels.read.StaticField;

/** The bundle's service. */
final class Translator implements JavaTranslator {
    /** Outside JShell a class's code cannot change, but the content of its tables can. */
    private record Cached(KernelSource source, Map<StaticField, List<Constant>> tables) {
        boolean holdsFor(Class<?> type) {
            try {
                for (Map.Entry<StaticField, List<Constant>> table : tables.entrySet()) {
                    if (!StaticField.elementsOf(
                                    table.getKey().in(type.getClassLoader()).get(null))
                            .equals(table.getValue())) {
                        return false;
                    }
                }
                return true;
            } catch (ReflectiveOperationException hiddenFromThisLoader) {
                return false;
            }
        }
    }

    private final Map<Class<?>, Cached> cache = Collections.synchronizedMap(new WeakHashMap<>());

    @Override
    public KernelSource translate(Class<?> kernels) {
        Cached cached = cache.get(kernels);
        if (cached == null || KernelReader.isInJShell(kernels) || !cached.holdsFor(kernels)) {
            KernelReader reader = new KernelReader();
            cached = new Cached(Translation.of(kernels.getSimpleName(), List.of(kernels), reader), reader.tables());
            cache.put(kernels, cached);
        }
        return cached.source();
    }

    @Override
    public KernelSource translate(Work.Body body) {
        return Translation.of(
                body.getClass().getNestHost().getSimpleName(),
                List.of(read(body).kernel()));
    }

    @Override
    public KernelSource translate(KernelSource file) {
        return JavaFiles.translate(file);
    }

    @Override
    public JavaTranslator.Loop prepare(Work.Body body, Function<KernelSource, Program> compile) {
        if (!KernelReader.isInJShell(body.getClass())) {
            return loopOf(body, compile);
        }
        Map<Optional<String>, Program> programs = new ConcurrentHashMap<>();
        return (queue, n, latest) -> loopOf(
                        latest, source -> programs.computeIfAbsent(source.text(), _ -> compile.apply(source)))
                .run(queue, n, latest);
    }

    private static LambdaLoop loopOf(Work.Body body, Function<KernelSource, Program> compile) {
        KernelReader.LambdaCode code = read(body);
        KernelSource source = Translation.of(body.getClass().getNestHost().getSimpleName(), List.of(code.kernel()));
        return new LambdaLoop(compile.apply(source).kernel(code.kernel().name()), code);
    }

    private static KernelReader.LambdaCode read(Work.Body body) {
        return new KernelReader().read(Lambdas.describe(body), body.getClass().getNestHost());
    }
}
