package org.offload4j.javakernels.check;

import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.OffloadException;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Clear;
import org.offload4j.javakernels.code.Statement.Mark;
import org.offload4j.javakernels.code.Statement.Parallel;
import org.offload4j.javakernels.code.Statement.Point;

/** The rules that make a kernel mean on many work-items what it means on the JVM, and the limits that every device has. */
public final class KernelRules {
    private static final int MOST_PARAMETERS = 64;
    private static final int MOST_LOOPS = 256;
    private static final int MOST_LOCAL_BYTES = 16 << 10;
    private static final int MOST_SHARED_BYTES = 48 << 10;

    private final KernelCode kernel;

    private KernelRules(KernelCode kernel) {
        this.kernel = kernel;
    }

    /** Takes kernels as they were read, and throws for the first broken rule. */
    public static void check(List<KernelCode> kernels) {
        Set<String> names = new HashSet<>();
        for (KernelCode kernel : kernels) {
            if (!kernel.name().matches("[A-Za-z_]\\w*")) {
                throw kernel.place().refuse("the name " + kernel.name(), "use only ASCII letters, digits and _");
            } else if (!names.add(kernel.name())) {
                throw kernel.place()
                        .refuse("the name " + kernel.name() + ", which another kernel has", "rename one of them");
            }
            new KernelRules(kernel).check();
        }
    }

    private void check() {
        // Each array's length is a parameter too, and there are up to two others.
        if (kernel.inputs().size() + kernel.arrays().size() + 2 > MOST_PARAMETERS) {
            throw kernel.place()
                    .refuse(
                            "more than " + (MOST_PARAMETERS - 2)
                                    + " parameters, where an array counts twice and a record once for each component",
                            "put some of the numbers into an array");
        }
        if (kernel.body().stream().filter(Parallel.class::isInstance).count() > MOST_LOOPS) {
            throw kernel.place().refuse("more than " + MOST_LOOPS + " calls of Work.forEach and Work.sum", "split it");
        }
        checkSize(Array.Space.LOCAL, MOST_LOCAL_BYTES, "local");
        checkSize(Array.Space.SHARED, MOST_SHARED_BYTES, "shared");
        checkArrays(kernel.body());
        Routine.reachedFrom(kernel.body()).forEach(routine -> checkArrays(routine.body));
        if (!kernel.isGrid()) {
            checkLoopKernel();
        }
    }

    private void checkSize(Array.Space space, int most, String kind) {
        long bytes = 0;
        for (Clear allocation : kernel.allocations(space)) {
            bytes += allocation.array().bytes();
            if (bytes > most) {
                throw refuse(
                        allocation,
                        "more than " + (most >> 10) + " KiB of " + kind + " arrays",
                        "use smaller ones, or a part of a parameter's array");
            }
        }
    }

    /** An array has one place in C, however often Java would make a new one. */
    private static void checkArrays(List<Statement> body) {
        List<Statement> all = Statement.all(body);
        BitSet repeated = repeated(all);
        Set<Array> pointedAt = all.stream()
                .flatMap(each -> each instanceof Point point ? point.source().origins().stream() : Stream.empty())
                .collect(Collectors.toSet());
        for (int at = 0; at < all.size(); at++) {
            Statement statement = all.get(at);
            for (Array array : Effects.written(statement)) {
                if (array.space == Array.Space.TABLE) {
                    throw refuse(
                            statement,
                            "the static array " + array.name + " as mutable memory",
                            "pass it as a parameter");
                }
            }
            if (repeated.get(at) && statement instanceof Clear(Place place, Array array)) {
                if (array.space == Array.Space.SHARED) {
                    throw place.refuse("Work.shared in a loop", "call it once, at the top of the kernel");
                } else if (pointedAt.contains(array)) {
                    throw place.refuse(
                            "a new array in each round of a loop, in a variable that also holds other arrays",
                            "make the arrays before the loop, and swap them");
                }
            } else if (repeated.get(at) && statement instanceof Parallel) {
                throw refuse(
                        statement,
                        "Work.forEach or Work.sum in a loop",
                        "move that loop into the lambda, or around the launch");
            }
        }
    }

    /** These rules are about how a user calls a method of the JDK, such as Arrays.fill, and not about its code. */
    private static OffloadException refuse(Statement statement, String construct, String advice) {
        return statement.place().forUser().refuse(construct, advice);
    }

    /** The statements between a label and a jump back to it. */
    private static BitSet repeated(List<Statement> all) {
        Map<Label, Integer> passed = new HashMap<>();
        BitSet repeated = new BitSet();
        for (int at = 0; at < all.size(); at++) {
            if (all.get(at) instanceof Mark mark) {
                passed.put(mark.label(), at);
            }
            for (Label target : all.get(at).targets()) {
                repeated.set(passed.getOrDefault(target, at), at);
            }
        }
        return repeated;
    }

    /** Every work-item runs the code outside the loops, and does so again before each later loop. */
    private void checkLoopKernel() {
        Set<Array> writtenLater = new HashSet<>();
        for (Statement outer : kernel.body().reversed()) {
            if (outer instanceof Parallel loop) {
                checkLoop(loop);
                writtenLater.addAll(Effects.writtenWithin(List.of(loop)));
                continue;
            }
            for (Statement statement : Statement.all(List.of(outer))) {
                if (Effects.written(statement).stream().anyMatch(array -> array.space == Array.Space.GLOBAL)) {
                    throw refuse(
                            statement,
                            "an array store outside Work.forEach, since every work-item would do it",
                            "move it into the lambda, or into Work.forEach(1, i -> ...)");
                } else if (Effects.read(statement).stream()
                        .anyMatch(array -> array.space == Array.Space.GLOBAL && writtenLater.contains(array))) {
                    throw refuse(
                            statement,
                            "an element outside Work.forEach if a later loop writes its array, since other work-items may have done so already",
                            "pass the value as a parameter, or copy it to another array in Work.forEach(1, i -> ...)");
                }
            }
        }
    }

    private static void checkLoop(Parallel loop) {
        Set<Array> own = new HashSet<>();
        loop.sum().ifPresent(sum -> {
            own.add(sum.lanes());
            if (sum.result().space != Array.Space.GLOBAL) {
                throw loop.place()
                        .refuse(
                                sum.result().space.description + " for the result of Work.sum",
                                "pass an array for it as a parameter");
            }
        });
        for (Statement statement : Statement.all(loop.body())) {
            if (statement instanceof Parallel) {
                throw refuse(
                        statement,
                        "Work.forEach or Work.sum inside another",
                        "make the inner one a plain for, or use Work.forEach(rows, columns, ...)");
            } else if (statement instanceof Clear clear) {
                own.add(clear.array());
            } else if (Effects.written(statement).stream()
                    .anyMatch(array -> array.space == Array.Space.LOCAL && !own.contains(array))) {
                throw refuse(
                        statement,
                        "a store in a lambda to a local array from outside it, since each work-item has its own",
                        "make the array in the lambda, or use Work.sum or an atomic on a parameter");
            }
        }
    }
}
