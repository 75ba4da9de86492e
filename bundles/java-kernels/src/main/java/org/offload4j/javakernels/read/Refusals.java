package org.offload4j.javakernels.read;

import org.offload4j.OffloadException;
import org.offload4j.javakernels.code.Place;

/** The errors that more than one instruction can cause. */
final class Refusals {
    private Refusals() {}

    static OffloadException object(Place place, String className) {
        if (className.equals("String") || className.equals("StringBuilder")) {
            return string(place);
        }
        String advice = className.matches("Boolean|Byte|Character|Short|Integer|Long|Float|Double")
                ? "a primitive becomes one where an Object is expected, as by println. To print, call the kernel on the JVM"
                : "use primitives, arrays of them, or a record of primitives";
        return place.refuse("an object (" + className + ")", advice);
    }

    static OffloadException string(Place place) {
        return place.refuse(
                "a string, except as the message of an exception that it throws", "use numbers, or a char[]");
    }

    static OffloadException nestedArray(Place place) {
        return place.refuse(
                "an array of arrays, objects or records",
                "use a flat array of primitives, such as a[row * columns + column]");
    }

    static OffloadException mutableStatic(Place place, String field) {
        return place.refuse("the mutable static field " + field, "make it final, or pass its value as a parameter");
    }

    static OffloadException synchronization(Place place) {
        return place.refuse("synchronized", "use Work.atomicAdd and its like, or Work.sum");
    }

    static OffloadException thisObject(Place place) {
        return place.refuse(
                "a lambda that captures the object this, through a field or an instance method",
                "copy the field to a local variable first, or make the method static");
    }

    /** For a value that is used in a way that only numbers, records and arrays can be. */
    static OffloadException misuse(Place place, Value value) {
        return switch (value) {
            case Value.Text _ -> string(place);
            case Value.Lambda _ ->
                place.refuse("a lambda, except as the argument of Work.forEach or Work.sum", "call a static method");
            case Value.Thrown _ -> place.refuse("an exception as an object", "throw it where it is made");
            case Value.Reference _ -> place.refuse("an array as an object", "use only its elements and its length");
            default ->
                place.refuse("a value as an object", "use primitives, arrays of them, or a record of primitives");
        };
    }
}
