package org.offload4j.javakernels.read;

import java.lang.classfile.Opcode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Place;

/**
 * The operand stack of a method that is being read. It holds expressions that have not been evaluated yet, so those that a
 * statement would change must be put into variables before it.
 */
final class Operands {
    /** Longer expressions are hard to read, and are slow to compare and walk. */
    private static final int LONGEST = 40;

    private static final int LONGEST_REPEATED = 12;

    private final Output output;
    private final Supplier<Place> place;
    private final List<Value> values = new ArrayList<>();

    Operands(Output output, Supplier<Place> place) {
        this.output = output;
        this.place = place;
    }

    void push(Value value) {
        values.add(value);
    }

    void push(Expression expression) {
        push(new Value.Scalar(
                expression.parts().size() > LONGEST ? output.keep(expression, "t", place.get()) : expression));
    }

    Value pop() {
        return values.removeLast();
    }

    /** The last values, in the order in which they were pushed. */
    List<Value> pop(int count) {
        List<Value> top = values.subList(values.size() - count, values.size());
        List<Value> taken = List.copyOf(top);
        top.clear();
        return taken;
    }

    Expression popScalar() {
        return scalar(pop());
    }

    Expression scalar(Value value) {
        if (value instanceof Value.Scalar(Expression expression)) {
            return expression;
        }
        throw Refusals.misuse(place.get(), value);
    }

    Array array(Value value) {
        if (value instanceof Value.Reference(Array array)) {
            return array;
        }
        throw Refusals.misuse(place.get(), value);
    }

    /** An expression that can be written twice. One that reads memory cannot, since another work-item may write there in between. */
    Expression repeatable(Expression expression) {
        return expression.readsMemory() || expression.parts().size() > LONGEST_REPEATED
                ? output.keep(expression, "t", place.get())
                : expression;
    }

    void beforeStoreToMemory() {
        keep(value -> value instanceof Value.Scalar(Expression expression) && expression.readsMemory());
    }

    void beforeAssigning(Value variable) {
        if (variable instanceof Value.Scalar(Read read)) {
            keep(value -> value instanceof Value.Scalar(Expression expression)
                    && expression.parts().contains(read));
        } else {
            keepAll();
        }
    }

    void keepAll() {
        keep(_ -> true);
    }

    private void keep(Predicate<Value> affected) {
        Map<Value, Value> kept = new HashMap<>();
        values.replaceAll(value ->
                affected.test(value) ? kept.computeIfAbsent(value, _ -> output.keep(value, "t", place.get())) : value);
    }

    void replace(Value old, Value replacement) {
        Collections.replaceAll(values, old, replacement);
    }

    List<Value> snapshot() {
        return List.copyOf(values);
    }

    void restore(List<Value> snapshot) {
        values.clear();
        values.addAll(snapshot);
    }

    void shuffle(Opcode opcode) {
        switch (opcode) {
            case POP -> popWords(1);
            case POP2 -> popWords(2);
            case DUP -> duplicate(1, 0);
            case DUP_X1 -> duplicate(1, 1);
            case DUP_X2 -> duplicate(1, 2);
            case DUP2 -> duplicate(2, 0);
            case DUP2_X1 -> duplicate(2, 1);
            case DUP2_X2 -> duplicate(2, 2);
            default -> values.addAll(pop(2).reversed());
        }
    }

    private void duplicate(int words, int below) {
        List<Value> top = popWords(words).stream()
                .map(value -> value instanceof Value.Scalar(Expression expression)
                        ? new Value.Scalar(repeatable(expression))
                        : value)
                .toList();
        List<Value> passed = popWords(below);
        Stream.of(top, passed, top).forEach(values::addAll);
    }

    private List<Value> popWords(int words) {
        int count = 0;
        for (int left = words; left > 0; count++) {
            left -= values.get(values.size() - 1 - count).isWide() ? 2 : 1;
        }
        return pop(count);
    }
}
