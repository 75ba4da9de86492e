package org.offload4j.javakernels.read;

import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.Field;
import java.lang.reflect.InaccessibleObjectException;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.OffloadException;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Component;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Type.Struct;
import org.offload4j.javakernels.code.Variable;

/** Reads static fields: as constants and tables, or for {@code DeviceQueue.forEach} as further arguments. */
final class Statics {
    private final Classes classes;
    private final boolean asArguments;
    private final Map<Field, Array> tables = new LinkedHashMap<>();
    private final Map<StaticField, List<Constant>> contents = new LinkedHashMap<>();

    Statics(Classes classes, boolean asArguments) {
        this.classes = classes;
        this.asArguments = asArguments;
    }

    /** The content of each of the user's tables that was read. */
    Map<StaticField, List<Constant>> tables() {
        return contents;
    }

    Field find(FieldInstruction access, Method from, Place place) {
        String name = access.name().stringValue();
        Class<?> owner = classes.resolve(access.owner().asSymbol(), from.owner, place);
        return declared(owner, name)
                .findFirst()
                .orElseThrow(() -> place.refuse(
                        "the field " + owner.getSimpleName() + "." + name + ", which does not exist",
                        "compile its class again"));
    }

    private static Stream<Field> declared(Class<?> type, String name) {
        return Stream.concat(
                Stream.of(type.getDeclaredFields())
                        .filter(field -> field.getName().equals(name)),
                Stream.concat(Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                        .flatMap(parent -> declared(parent, name)));
    }

    /** A lambda takes an array as it is at each call. JShell keeps its variables in static fields that are not final. */
    boolean isArgument(Field field) {
        boolean inJShell = KernelReader.isInJShell(field.getDeclaringClass());
        return asArguments && (inJShell || (isFinal(field) && field.getType().isArray() && field.trySetAccessible()));
    }

    Value constant(Field field, Output output, Place place) {
        if (field.getName().startsWith("$SwitchMap$")) {
            throw place.refuse("an enum, which is an object", "use int constants");
        }
        if (!isFinal(field)) {
            throw Refusals.mutableStatic(place, nameOf(field));
        }
        ClassDesc type = field.getType().describeConstable().orElseThrow();
        if (type.isArray()) {
            Primitive element = Classes.elementOf(type, place);
            return new Value.Reference(
                    tables.computeIfAbsent(field, _ -> Array.table(field.getName(), element, table(field, place))));
        }
        Type held = classes.typeOf(type, field.getDeclaringClass(), place);
        if (held instanceof Struct) {
            Variable record = output.settled(field.getName(), held);
            fill(record.read(), valueOf(field, null, place), output, place);
            return new Value.Scalar(record.read());
        }
        return new Value.Scalar(
                field.trySetAccessible()
                        ? Constant.of(valueOf(field, null, place))
                        : literals(field, place).getFirst());
    }

    private static void fill(Expression target, Object value, Output output, Place place) {
        if (target.type() instanceof Struct struct) {
            for (Type.Member member : struct.members()) {
                Field field =
                        declared(value.getClass(), member.name()).findFirst().orElseThrow();
                fill(new Component(target, member), valueOf(field, value, place), output, place);
            }
        } else {
            output.add(new Assign(place, target, Constant.of(value)));
        }
    }

    private List<Constant> table(Field field, Place place) {
        if (!field.trySetAccessible()) {
            return literals(field, place);
        }
        Object array = valueOf(field, null, place);
        if (java.lang.reflect.Array.getLength(array) > StaticField.LARGEST_TABLE) {
            throw place.refuse(
                    "the table " + nameOf(field) + ", which has more than " + StaticField.LARGEST_TABLE + " elements",
                    "pass it as a parameter");
        }
        List<Constant> values = StaticField.elementsOf(array);
        contents.put(new StaticField(field.getDeclaringClass().getName(), field.getName()), values);
        return values;
    }

    private static Object valueOf(Field field, @Nullable Object holder, Place place) {
        Object value;
        try {
            field.setAccessible(true);
            value = field.get(holder);
        } catch (InaccessibleObjectException | IllegalAccessException e) {
            throw closed(field, place);
        } catch (LinkageError e) {
            throw place.refuse(
                    nameOf(field) + ", whose class cannot be initialised",
                    String.valueOf(Objects.requireNonNullElse(e.getCause(), e)));
        }
        if (value == null) {
            throw place.refuse(nameOf(field) + ", which is or holds null", "compile the kernel after the field is set");
        }
        return value;
    }

    /** A module that is not open, as the JDK's, hides its fields from reflection. Its bytecode still shows a literal initialiser. */
    private List<Constant> literals(Field field, Place place) {
        List<Instruction> code = classes.methodsOf(field.getDeclaringClass()).stream()
                .filter(method -> method.name().equals(ConstantDescs.CLASS_INIT_NAME))
                .flatMap(method -> method.code().elementStream())
                .flatMap(
                        element -> element instanceof Instruction instruction ? Stream.of(instruction) : Stream.empty())
                .toList();
        return Literals.assignedTo(field.getName(), code).orElseThrow(() -> closed(field, place));
    }

    private static OffloadException closed(Field field, Place place) {
        Class<?> owner = field.getDeclaringClass();
        return place.refuse(
                nameOf(field) + ", which its module hides",
                "add 'opens %s;' to the module %s, or pass the value as a parameter"
                        .formatted(owner.getPackageName(), owner.getModule().getName()));
    }

    private static boolean isFinal(Field field) {
        return Modifier.isFinal(field.getModifiers());
    }

    static String nameOf(Field field) {
        return field.getDeclaringClass().getSimpleName() + "." + field.getName();
    }
}
