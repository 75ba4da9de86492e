package org.offload4j.javakernels.read;

import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Place;

/** Exceptions and their messages. A device sends back a template and its values, and the runtime makes the exception. */
final class Messages {
    /** The tags in the recipe of {@link java.lang.invoke.StringConcatFactory}. */
    private static final char ARGUMENT = 1;

    private static final char CONSTANT = 2;

    /** The exceptions that take a number in place of a message, and what they write before it. */
    private static final Map<Class<?>, String> BEFORE_NUMBER = Map.of(
            AssertionError.class, "",
            IndexOutOfBoundsException.class, "Index out of range: ",
            ArrayIndexOutOfBoundsException.class, "Array index out of range: ");

    private Messages() {}

    static Value.Text concatenation(InvokeDynamicInstruction call, List<Value> arguments, Place place) {
        StringBuilder template = new StringBuilder();
        List<Expression> values = new ArrayList<>();
        String recipe = (String) call.bootstrapArgs().getFirst();
        int argument = 0;
        int constant = 1;
        for (int i = 0; i < recipe.length(); i++) {
            char tag = recipe.charAt(i);
            if (tag == ARGUMENT) {
                Value.Text part =
                        text(arguments.get(argument), call.typeSymbol().parameterType(argument), place);
                argument++;
                template.append(part.template());
                values.addAll(part.values());
            } else {
                template.append(
                        Value.Text.escape(tag == CONSTANT ? call.bootstrapArgs().get(constant++) : tag));
            }
        }
        return new Value.Text(template.toString(), values);
    }

    /** Reads one call of {@code new StringBuilder().append(a).append(b).toString()}. */
    static void build(InvokeInstruction call, List<Value> arguments, Operands operands, Place place) {
        if (arguments.size() == 1 && arguments.getFirst() instanceof Value.Unconstructed builder) {
            operands.replace(builder, new Value.Text("", List.of()));
        } else if (call.name().equalsString("toString")) {
            operands.push(arguments.getFirst());
        } else if (call.name().equalsString("append")
                && arguments.size() == 2
                && arguments.getFirst() instanceof Value.Text start) {
            Value.Text end = text(arguments.getLast(), call.typeSymbol().parameterType(0), place);
            operands.push(new Value.Text(
                    start.template() + end.template(),
                    Stream.concat(start.values().stream(), end.values().stream())
                            .toList()));
        } else {
            throw Refusals.string(place);
        }
    }

    static Value exception(
            Class<?> type, MethodTypeDesc constructor, List<Value> arguments, Output output, Place place) {
        if (arguments.isEmpty()) {
            return new Value.Thrown(new Value.Text(type.getName(), List.of()));
        }
        ClassDesc parameter = constructor.parameterType(0);
        String prefix = parameter.isPrimitive() ? BEFORE_NUMBER.get(type) : "";
        if (arguments.size() > 1
                || prefix == null
                || !(parameter.isPrimitive()
                        || parameter.equals(ConstantDescs.CD_String)
                        || type == AssertionError.class)) {
            throw place.refuse(
                    "an exception that takes anything but a message (" + type.getSimpleName() + ")",
                    "call a constructor with one String, or none");
        }
        Value.Text message = text(output.keep(arguments.getFirst(), "t", place), parameter, place);
        return new Value.Thrown(new Value.Text(type.getName() + ": " + prefix + message.template(), message.values()));
    }

    private static Value.Text text(Value value, ClassDesc type, Place place) {
        return switch (value) {
            case Value.Text text -> text;
            case Value.Scalar(Expression number)
            when type.isPrimitive() -> new Value.Text("%" + type.descriptorString(), List.of(number));
            default -> throw Refusals.misuse(place, value);
        };
    }
}
