package org.offload4j.javakernels.read;

import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.offload4j.Work;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Builtin;
import org.offload4j.javakernels.code.Expression.Cast;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.Atomic;
import org.offload4j.javakernels.code.Statement.Meet;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Reads a call of one of {@link Work}'s methods. */
final class WorkCalls {
    private final MethodReader reader;
    private final Output output;
    private final Operands operands;
    private final Place place;

    WorkCalls(MethodReader reader) {
        this.reader = reader;
        output = reader.output;
        operands = reader.operands;
        place = reader.place();
    }

    Optional<Value> read(String name, MethodTypeDesc type, List<Value> arguments) {
        if (name.startsWith("atomic")) {
            return Optional.of(atomic(name, arguments));
        }
        if (name.equals("run")) {
            throw place.refuse("Work.run, which is for the JVM", "launch the other kernel from Java");
        }
        output.needsKernel = true;
        boolean isLoop = name.equals("forEach") || name.equals("sum");
        if (isLoop && reader.reading.isGrid) {
            throw place.refuse(
                    "Work." + name + " if it is an @OffloadGridKernel",
                    "write for (int i = Work.globalId(0); i < n; i += Work.gridSize(0)), or make it an @OffloadKernel");
        } else if (!isLoop && !reader.reading.isGrid) {
            throw place.refuse(
                    "Work." + name + " unless it is an @OffloadGridKernel",
                    "make it one, or use Work.forEach and Work.sum");
        }
        switch (name) {
            case "forEach" -> forEach(arguments);
            case "sum" -> sum(arguments);
            case "barrier" -> output.add(new Meet(place, "offload_barrier", Optional.empty()));
            case "shared" -> {
                if (!(arguments.getFirst() instanceof Value.ClassLiteral(ClassDesc arrayType))
                        || !arrayType.isArray()) {
                    throw place.refuse("a shared object", "write Work.shared(float[].class, 256) or the like");
                }
                return Optional.of(reader.allocate(
                        Classes.elementOf(arrayType, place), Array.Space.SHARED, operands.scalar(arguments.getLast())));
            }
            case "blockSum", "blockMin", "blockMax", "blockScan" -> {
                Variable value = new Variable("t", Primitive.of(TypeKind.from(type.returnType())));
                output.add(new Assign(place, value.read(), operands.scalar(arguments.getFirst())));
                output.add(new Meet(place, inC(name), Optional.of(value)));
                return Optional.of(new Value.Scalar(value.read()));
            }
            default -> {
                if (!(operands.scalar(arguments.getFirst()) instanceof Constant(var _, Integer dimension))
                        || dimension < 0
                        || dimension > 2) {
                    throw place.refuse(
                            "a dimension that is not the constant 0, 1 or 2", "write Work." + name + "(0) or the like");
                }
                return Optional.of(new Value.Scalar(
                        new Cast(Primitive.INT, new Builtin(Primitive.LONG, inC(name), Constant.of((int) dimension)))));
            }
        }
        return Optional.empty();
    }

    private Value atomic(String name, List<Value> arguments) {
        Element target = reader.element(arguments.subList(0, 2));
        Array.Space space = target.array().space;
        if (space != Array.Space.GLOBAL && space != Array.Space.SHARED) {
            throw place.refuse("an atomic on " + space.description, "pass the array as a parameter");
        }
        Variable old = output.settled("t", target.type());
        String function = name.equals("atomicCompareAndExchange") ? "offload_atomic_cas" : inC(name);
        output.add(new Atomic(
                place,
                old,
                function,
                target,
                arguments.stream().skip(2).map(operands::scalar).toList()));
        return new Value.Scalar(old.read());
    }

    private void forEach(List<Value> arguments) {
        List<Expression> sizes = arguments.subList(0, arguments.size() - 1).stream()
                .map(this::size)
                .toList();
        output.add(ParallelLoops.forEach(place, sizes, output, indices -> call(arguments.getLast(), indices)));
    }

    private void sum(List<Value> arguments) {
        Expression size = size(arguments.getFirst());
        Array result = reader.element(List.of(arguments.getLast(), new Value.Scalar(Constant.of(0))))
                .array();
        output.add(ParallelLoops.sum(
                place,
                size,
                result,
                output,
                index -> operands.scalar(call(arguments.get(1), List.of(index)).orElseThrow())));
    }

    private Expression size(Value value) {
        return output.keep(operands.scalar(value), "n", place);
    }

    private Optional<Value> call(Value body, List<Expression> indices) {
        if (!(body instanceof Value.Lambda(Method method, List<Value> captured))) {
            throw Refusals.misuse(place, body);
        }
        List<Value> arguments = ParallelLoops.arguments(method, captured, indices, place);
        return new Members(reader).call(method, arguments);
    }

    /** offload_block_sum for blockSum. */
    private static String inC(String name) {
        return "offload_" + name.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }
}
