package org.offload4j.javakernels;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.javakernels.analyse.Analysis;
import org.offload4j.javakernels.check.KernelRules;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.emit.FileWriter;
import org.offload4j.javakernels.read.KernelReader;

/** Takes kernels that have been read through the other three stages. */
final class Translation {
    private Translation() {}

    static KernelSource of(String name, List<KernelCode> kernels) {
        KernelRules.check(kernels);
        Map<KernelCode, List<Statement>> bodies = new LinkedHashMap<>();
        Map<Routine, List<Statement>> routines = new LinkedHashMap<>();
        for (KernelCode kernel : kernels) {
            bodies.put(kernel, Analysis.of(kernel.scalars(), kernel.body()));
            for (Routine routine : Routine.reachedFrom(kernel.body())) {
                routines.computeIfAbsent(routine, _ -> Analysis.of(routine.parameters, routine.body));
            }
        }
        return KernelSource.text(name.replaceAll("\\W", "_") + ".java.c", FileWriter.write(bodies, routines));
    }

    /** Translates the kernels of some classes into one program. */
    static KernelSource of(String name, List<Class<?>> classes, KernelReader reader) {
        List<KernelCode> kernels = classes.stream()
                .flatMap(type -> reader.kernelsOf(type).stream())
                .toList();
        if (kernels.isEmpty()) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED,
                    name + " has no method that is marked @OffloadKernel or @OffloadGridKernel");
        }
        return of(name, kernels);
    }
}
