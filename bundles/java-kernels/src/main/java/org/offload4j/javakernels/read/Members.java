package org.offload4j.javakernels.read;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandleInfo;
import java.lang.reflect.Field;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.offload4j.OffloadException;
import org.offload4j.Work;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Component;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Type.Struct;
import org.offload4j.javakernels.code.Variable;

/** Reads the instructions that name a class, a field or a method. */
final class Members {
    private final MethodReader reader;
    private final Reading reading;
    private final Output output;
    private final Operands operands;
    private final Place place;

    Members(MethodReader reader) {
        this.reader = reader;
        reading = reader.reading;
        output = reader.output;
        operands = reader.operands;
        place = reader.place();
    }

    void read(Instruction instruction) {
        switch (instruction) {
            case FieldInstruction access -> access(access);
            case InvokeInstruction call -> invoke(call);
            case InvokeDynamicInstruction call -> invokeDynamic(call);
            case NewObjectInstruction creation -> {
                Class<?> type = resolve(creation.className().asSymbol());
                if (!type.isRecord() && !Throwable.class.isAssignableFrom(type) && !isMessageBuilder(type)) {
                    throw Refusals.object(place, type.getSimpleName());
                }
                operands.push(new Value.Unconstructed());
            }
            case TypeCheckInstruction check
            when check.opcode() == Opcode.CHECKCAST -> checkCast(check.type().asSymbol());
            default -> throw place.refuse("instanceof, which needs objects", "tell the cases apart by an int");
        }
    }

    /** javac casts the result of a generic method, such as Work.shared, to the type that it already has. */
    private void checkCast(ClassDesc type) {
        Value value = operands.pop();
        boolean holds = switch (value) {
            case Value.Reference(Array array) -> type.isArray() && Classes.elementOf(type, place) == array.element;
            case Value.Scalar(Expression record) ->
                record.type().equals(reading.classes.typeOf(type, reader.method.owner, place));
            default -> true;
        };
        if (!holds) {
            throw Refusals.misuse(place, value);
        }
        operands.push(value);
    }

    private void access(FieldInstruction access) {
        String name = access.name().stringValue();
        switch (access.opcode()) {
            case GETFIELD -> {
                Expression record = operands.popScalar();
                operands.push(new Component(record, ((Struct) record.type()).member(name)));
            }
            case PUTFIELD -> {
                Expression value = operands.scalar(operands.pop(2).getLast());
                output.add(new Assign(
                        place,
                        new Component(reader.self(), ((Struct) reader.self().type()).member(name)),
                        value));
            }
            case GETSTATIC ->
                operands.push(
                        name.equals("$assertionsDisabled")
                                ? new Value.Scalar(Constant.of(reader.method.isInJdk()))
                                : staticValue(reading.statics.find(access, reader.method, place)));
            default ->
                throw Refusals.mutableStatic(place, Statics.nameOf(reading.statics.find(access, reader.method, place)));
        }
    }

    private Value staticValue(Field field) {
        if (reading.statics.isArgument(field)) {
            output.needsKernel = true;
            return reading.inputs.add(field, place);
        }
        return reading.statics.constant(field, output, place);
    }

    private void invoke(InvokeInstruction call) {
        Class<?> owner = resolve(call.owner().asSymbol());
        String name = call.name().stringValue();
        List<Value> arguments =
                operands.pop(call.typeSymbol().parameterCount() + (call.opcode() == Opcode.INVOKESTATIC ? 0 : 1));
        operands.beforeStoreToMemory();
        if (isMessageBuilder(owner)) {
            Messages.build(
                    call,
                    arguments.stream()
                            .map(value -> output.keep(value, "t", place))
                            .toList(),
                    operands,
                    place);
        } else if (name.equals(ConstantDescs.INIT_NAME)) {
            construct(owner, call.typeSymbol(), arguments.getFirst(), arguments.subList(1, arguments.size()));
        } else if (owner == Work.class) {
            new WorkCalls(reader).read(name, call.typeSymbol(), arguments).ifPresent(operands::push);
        } else if (owner == Objects.class && name.equals("requireNonNull")) {
            operands.push(arguments.getFirst());
        } else if (call.opcode() == Opcode.INVOKESTATIC || owner.isRecord()) {
            call(find(owner, name, call.typeSymbol()), arguments).ifPresent(operands::push);
        } else if (owner.isArray()) {
            throw place.refuse("clone", "make an array of a constant length, and copy the elements in a loop");
        } else if (owner == String.class) {
            throw Refusals.string(place);
        } else {
            throw virtualCall(owner, name);
        }
    }

    /** The JDK's own classes are compiled to join strings with a chain of appends. */
    private boolean isMessageBuilder(Class<?> type) {
        return type == StringBuilder.class && reader.method.isInJdk();
    }

    private OffloadException virtualCall(Class<?> owner, String name) {
        return place.refuse(
                "a virtual call (" + owner.getSimpleName() + "." + name + ")",
                "call a static method, or a record's own method");
    }

    /** Calls a method, and gives a result even if it always throws, so that the code after the call can be read. */
    Optional<Value> call(Method method, List<Value> arguments) {
        ClassDesc result = method.resultType();
        boolean isVoid = result.equals(ConstantDescs.CD_void);
        if (method.isInJdk() && !isVoid) {
            if (!result.isPrimitive() && !result.isArray()) {
                throw Refusals.object(place, result.displayName());
            }
            if (result.isPrimitive() && arguments.stream().allMatch(Value.Scalar.class::isInstance)) {
                Optional<Expression> builtin = MathMethods.call(
                        method, arguments.stream().map(operands::scalar).toList(), reading.fastMath);
                if (builtin.isPresent()) {
                    return builtin.map(Value.Scalar::new);
                }
            }
        }
        Optional<Value> returned = reading.call(method, arguments, output, place);
        if (returned.isPresent() || isVoid) {
            return returned;
        }
        return Optional.of(
                result.isArray()
                        ? reader.allocate(Classes.elementOf(result, place), Array.Space.LOCAL, Constant.of(0))
                        : new Value.Scalar(new Variable(
                                        "unreached",
                                        reading.classes
                                                .typeOf(result, method.owner, place)
                                                .widened())
                                .read()));
    }

    private void construct(Class<?> type, MethodTypeDesc signature, Value object, List<Value> arguments) {
        if (Throwable.class.isAssignableFrom(type)) {
            operands.replace(object, Messages.exception(type, signature, arguments, output, place));
        } else if (type != Record.class) {
            Value made = call(find(type, ConstantDescs.INIT_NAME, signature), arguments)
                    .orElseThrow();
            if (object instanceof Value.Unconstructed) {
                operands.replace(object, made);
            } else {
                output.add(new Assign(place, reader.self(), operands.scalar(made)));
            }
        }
    }

    private void invokeDynamic(InvokeDynamicInstruction call) {
        List<Value> arguments = operands.pop(call.typeSymbol().parameterCount()).stream()
                .map(value -> output.keep(value, "t", place))
                .toList();
        switch (call.bootstrapMethod().owner().displayName()) {
            case "StringConcatFactory" -> operands.push(Messages.concatenation(call, arguments, place));
            case "LambdaMetafactory" -> {
                DirectMethodHandleDesc target =
                        (DirectMethodHandleDesc) call.bootstrapArgs().get(1);
                Class<?> owner = resolve(target.owner());
                if (target.refKind() != MethodHandleInfo.REF_invokeStatic && !owner.isRecord()) {
                    throw virtualCall(owner, target.methodName());
                }
                operands.push(new Value.Lambda(
                        find(owner, target.methodName(), MethodTypeDesc.ofDescriptor(target.lookupDescriptor())),
                        arguments));
            }
            case "ObjectMethods" ->
                throw place.refuse(
                        "a record's own " + call.name() + ", which treats it as an object", "use its components");
            default -> throw place.refuse("a switch on objects or patterns", "switch on an int");
        }
    }

    private Method find(Class<?> owner, String name, MethodTypeDesc signature) {
        return reading.classes.find(owner, name, signature).orElseThrow(() -> virtualCall(owner, name));
    }

    private Class<?> resolve(ClassDesc type) {
        return reading.classes.resolve(type, reader.method.owner, place);
    }
}
