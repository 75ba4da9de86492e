package org.offload4j.javakernels.read;

import java.lang.constant.ClassDesc;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Component;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Struct;
import org.offload4j.javakernels.code.Variable;

/** Gathers one kernel's parameters. */
final class Inputs {
    private final Classes classes;
    private final Output output;
    private final List<KernelCode.Input> inputs = new ArrayList<>();
    private final List<Statement> prologue = new ArrayList<>();
    private final Map<Field, Value> statics = new LinkedHashMap<>();

    Inputs(Classes classes, Output output) {
        this.classes = classes;
        this.output = output;
    }

    Value add(String name, ClassDesc type, Class<?> from, Place place) {
        if (type.isArray()) {
            Array array = output.parameter(name, Classes.elementOf(type, place));
            inputs.add(new KernelCode.ArrayInput(array));
            return new Value.Reference(array);
        }
        return new Value.Scalar(add(name, classes.typeOf(type, from, place), place));
    }

    Expression add(String name, Type type, Place place) {
        Variable variable = output.settled(name, type);
        if (type instanceof Struct struct) {
            for (Type.Member member : struct.members()) {
                Expression part = add(name + "_" + member.name(), member.type(), place);
                prologue.add(new Assign(place, new Component(variable.read(), member), part));
            }
        } else {
            inputs.add(new KernelCode.ScalarInput(variable));
        }
        return variable.read();
    }

    Value add(Field field, Place place) {
        return statics.computeIfAbsent(
                field,
                _ -> add(
                        field.getName(),
                        field.getType().describeConstable().orElseThrow(),
                        field.getDeclaringClass(),
                        place));
    }

    List<StaticField> statics() {
        return statics.keySet().stream()
                .map(field -> new StaticField(field.getDeclaringClass().getName(), field.getName()))
                .toList();
    }

    KernelCode toKernel(Place place, String name, boolean isGrid) {
        List<Statement> body =
                Stream.concat(prologue.stream(), output.statements().stream()).toList();
        return new KernelCode(place, name, isGrid, List.copyOf(inputs), body);
    }
}
