package org.offload4j.javakernels.read;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Type.Struct;

/** Finds classes, their bytecode and the types of records. It lives for one translation. */
final class Classes {
    private final Map<Class<?>, List<Method>> methods = new HashMap<>();

    Class<?> resolve(ClassDesc type, Class<?> from, Place place) {
        String descriptor = type.descriptorString();
        String name =
                (type.isArray() ? descriptor : descriptor.substring(1, descriptor.length() - 1)).replace('/', '.');
        try {
            return Class.forName(name, false, from.getClassLoader());
        } catch (ClassNotFoundException | LinkageError e) {
            throw place.refuse(
                    "the class " + name + ", which cannot be loaded (" + e + ")", "put it on the class path");
        }
    }

    List<Method> methodsOf(Class<?> type) {
        return methods.computeIfAbsent(
                type,
                _ -> parse(type).methods().stream()
                        .map(model -> new Method(type, model))
                        .toList());
    }

    private static ClassModel parse(Class<?> type) {
        String problem = "its class loader does not give its class file as a resource";
        try (InputStream in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
            if (in != null) {
                return ClassFile.of().parse(in.readAllBytes());
            }
        } catch (IOException | IllegalArgumentException e) {
            problem = e.toString();
        }
        throw new OffloadException(
                ErrorCode.COMPILE_FAILED, "the bytecode of " + type.getName() + " cannot be read: " + problem);
    }

    /** Finds a method that a class declares or inherits from a superclass. */
    Optional<Method> find(Class<?> type, String name, MethodTypeDesc signature) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .flatMap(each -> methodsOf(each).stream())
                .filter(method -> method.name().equals(name) && method.type().equals(signature))
                .findFirst();
    }

    /** The type of a primitive or of a record. */
    Type typeOf(ClassDesc type, Class<?> from, Place place) {
        return type.isPrimitive()
                ? Primitive.of(TypeKind.from(type))
                : typeOf(resolve(type, from, place), place, new HashSet<>());
    }

    private static Type typeOf(Class<?> type, Place place, Set<Class<?>> enclosing) {
        if (type.isPrimitive()) {
            return Primitive.of(TypeKind.from(type));
        }
        if (!type.isRecord()) {
            throw Refusals.object(place, type.getSimpleName());
        }
        enclosing.add(type);
        List<Type.Member> members = new ArrayList<>();
        for (RecordComponent component : type.getRecordComponents()) {
            Class<?> held = component.getType();
            if (!(held.isPrimitive() || held.isRecord()) || enclosing.contains(held)) {
                throw place.refuse(
                        "the record %s, whose component %s is an object (%s)"
                                .formatted(type.getSimpleName(), component.getName(), held.getSimpleName()),
                        "keep only primitives and records of them in it, and pass arrays beside it");
            }
            members.add(new Type.Member(component.getName(), typeOf(held, place, enclosing)));
        }
        enclosing.remove(type);
        return new Struct(type.getName(), List.copyOf(members));
    }

    static Primitive elementOf(ClassDesc arrayType, Place place) {
        if (!arrayType.componentType().isPrimitive()) {
            throw Refusals.nestedArray(place);
        }
        return Primitive.of(TypeKind.from(arrayType.componentType()));
    }
}
