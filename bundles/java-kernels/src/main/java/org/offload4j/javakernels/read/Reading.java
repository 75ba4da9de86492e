package org.offload4j.javakernels.read;

import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.offload4j.OffloadException;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Statement.Call;
import org.offload4j.javakernels.code.Statement.Return;
import org.offload4j.javakernels.code.Variable;

/** What is shared while one kernel and its helpers are read. */
final class Reading {
    private static final int MOST_INSTRUCTIONS = 200_000;
    private static final int DEEPEST_CALL = 64;

    final Classes classes;
    final Statics statics;
    final boolean isGrid;
    final boolean fastMath;
    final Output output = new Output();
    final Inputs inputs;

    /** Empty for a method that is inlined. */
    private final Map<Method, Optional<Routine>> routines;

    private final Set<Method> active = new HashSet<>();
    private int instructions;

    /** Kernels of the same kind and with the same maths may share their routines. */
    Reading(
            Classes classes,
            Statics statics,
            boolean isGrid,
            boolean fastMath,
            Map<Method, Optional<Routine>> routines) {
        this.classes = classes;
        this.statics = statics;
        this.isGrid = isGrid;
        this.fastMath = fastMath;
        this.routines = routines;
        inputs = new Inputs(classes, output);
    }

    void countInstruction(Place place) {
        if (++instructions > MOST_INSTRUCTIONS) {
            throw place.refuse(
                    "more than " + MOST_INSTRUCTIONS
                            + " instructions, with a copy of a helper for each call that passes it an array",
                    "split it, or call such helpers from loops");
        }
    }

    /** Adds a method's statements in place of a call, and returns its result. */
    Optional<Value> inline(Method method, List<Value> arguments, Output to, @Nullable Place caller) {
        Place entry = method.entry(caller);
        Place call = caller == null ? entry : caller;
        if (active.contains(method)) {
            throw call.refuse(
                    "recursion (" + method + ")", "write it as a loop, with a local array for a stack if need be");
        } else if (entry.depth() > DEEPEST_CALL) {
            throw call.refuse("calls that are nested more than " + DEEPEST_CALL + " deep", "merge some of the helpers");
        } else if (method.is(ClassFile.ACC_SYNCHRONIZED)) {
            throw Refusals.synchronization(entry);
        } else if (method.model.code().isEmpty()) {
            throw call.refuse("the native method " + method, "write what it does in Java, such as a loop for a copy");
        }
        active.add(method);
        try {
            return new MethodReader(this, method, to, entry).read(arguments);
        } finally {
            active.remove(method);
        }
    }

    Optional<Value> call(Method method, List<Value> arguments, Output to, Place place) {
        if (!arguments.stream().allMatch(Value.Scalar.class::isInstance)
                || method.resultType().isArray()
                || method.resultType().equals(ConstantDescs.CD_void)) {
            return inline(method, arguments, to, place);
        }
        if (!routines.containsKey(method)) {
            try {
                routines.put(method, routineFor(method, place));
            } catch (OffloadException refusal) {
                // It may need an argument to be a constant, as for an array's length. If not, inlining refuses it too.
                routines.put(method, Optional.empty());
            }
        }
        Optional<Routine> found = routines.getOrDefault(method, Optional.empty());
        if (found.isEmpty()) {
            return inline(method, arguments, to, place);
        }
        Routine routine = found.get();
        Variable result = to.settled("t", routine.result);
        to.add(new Call(
                place,
                result,
                routine,
                arguments.stream()
                        .map(value -> ((Value.Scalar) value).expression())
                        .toList()));
        return Optional.of(new Value.Scalar(result.read()));
    }

    /**
     * A method of one expression is inlined, so that an index that it computes can be foreseen. So is a method of the JDK that
     * can throw, so that the exception has the user's line.
     */
    private Optional<Routine> routineFor(Method method, Place call) {
        Output body = new Output();
        List<Variable> parameters = new ArrayList<>();
        for (ClassDesc type : method.argumentTypes()) {
            String name = method.model.code().isEmpty()
                    ? ""
                    : method.locals()
                            .argument(parameters.size() + (method.isConstructor() ? 1 : 0))
                            .name();
            parameters.add(
                    body.settled(name, classes.typeOf(type, method.owner, call).widened()));
        }
        Optional<Value> returned = inline(
                method,
                parameters.stream()
                        .<Value>map(each -> new Value.Scalar(each.read()))
                        .toList(),
                body,
                call);
        if (body.needsKernel
                || !(returned.orElse(null) instanceof Value.Scalar)
                || body.statements().isEmpty()
                || (method.isInJdk() && Effects.mayThrow(body.statements()))) {
            return Optional.empty();
        }
        Expression result = ((Value.Scalar) returned.get()).expression();
        Place last = body.statements().getLast().place();
        body.add(new Return(last, result));
        return Optional.of(new Routine(method.entry(call), parameters, result.type(), body.statements()));
    }
}
