package org.offload4j.javakernels.read;

import java.lang.classfile.Instruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.offload4j.javakernels.code.Expression.Constant;

/** Recognises a static field's initialiser that is a number, or an array of numbers in braces. */
final class Literals {
    /** For each element, javac writes dup, the index, the value and a store. */
    private static final int PER_ELEMENT = 4;

    private Literals() {}

    /** Finds none if the class's initialiser uses the field in any other way too, since that may change its elements. */
    static Optional<List<Constant>> assignedTo(String field, List<Instruction> code) {
        int[] uses = IntStream.range(0, code.size())
                .filter(at -> code.get(at) instanceof FieldInstruction access
                        && access.name().equalsString(field))
                .toArray();
        if (uses.length != 1) {
            return Optional.empty();
        }
        int at = uses[0] - 1;
        Deque<Constant> values = new ArrayDeque<>();
        for (;
                code.get(at) instanceof ArrayStoreInstruction
                        && number(code.get(at - 1)).isPresent();
                at -= PER_ELEMENT) {
            values.addFirst(number(code.get(at - 1)).orElseThrow());
        }
        if (code.get(at) instanceof NewPrimitiveArrayInstruction
                && number(code.get(at - 1)).equals(Optional.of(Constant.of(values.size())))) {
            return startsStatement(code, at - 1) && !values.isEmpty()
                    ? Optional.of(List.copyOf(values))
                    : Optional.empty();
        }
        return values.isEmpty() && startsStatement(code, at)
                ? number(code.get(at)).map(List::of)
                : Optional.empty();
    }

    /** It does not if it is the last side of a {@code ?:}. */
    private static boolean startsStatement(List<Instruction> code, int at) {
        return at == 0 || !(code.get(at - 1) instanceof BranchInstruction);
    }

    private static Optional<Constant> number(Instruction instruction) {
        return instruction instanceof ConstantInstruction constant && constant.constantValue() instanceof Number number
                ? Optional.of(Constant.of(number))
                : Optional.empty();
    }
}
