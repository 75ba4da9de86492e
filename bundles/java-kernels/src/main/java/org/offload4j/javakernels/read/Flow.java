package org.offload4j.javakernels.read;

import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Label;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Mark;
import org.offload4j.javakernels.code.Statement.Switch;
import org.offload4j.javakernels.code.Statement.Throw;

/** The jumps of a method that is being read. Its returns are jumps to its end. */
final class Flow {
    /** Stands in the output for a jump, whose statements are complete only when its target has been read. */
    private static final Expression ALWAYS = Constant.of(1);

    private static final int MOST_VALUES_IN_MESSAGE = 4;

    private final Locals locals;
    private final Output output;
    private final Operands operands;
    private final Supplier<Place> place;
    private final Map<java.lang.classfile.Label, Junction> junctions = new HashMap<>();
    private final Junction end = new Junction();
    private boolean reachable = true;

    Flow(Locals locals, Output output, Operands operands, Supplier<Place> place) {
        this.locals = locals;
        this.output = output;
        this.operands = operands;
        this.place = place;
    }

    boolean isReachable() {
        return reachable;
    }

    void reach(java.lang.classfile.Label label) {
        Junction junction = junctionAt(label);
        if (locals.isLoopHead(label)) {
            if (reachable || junction.isAwaited()) {
                pass(junction);
            } else if (isEnteredFurtherOn(label)) {
                operands.restore(List.of());
            } else {
                return;
            }
            operands.keepAll();
            Junction head = new Junction();
            head.pass();
            junctions.put(label, head);
            output.add(new Mark(place.get(), head.label));
            reachable = true;
        } else if (junction.isAwaited()) {
            pass(junction);
        }
    }

    /** Eclipse's compiler enters a loop at its end. If nothing enters it, a constant condition has ruled it out. */
    private boolean isEnteredFurtherOn(java.lang.classfile.Label head) {
        return junctions.entrySet().stream()
                .anyMatch(each -> each.getValue().isAwaited() && locals.isInLoop(each.getKey(), head));
    }

    private void pass(Junction junction) {
        if (reachable) {
            jump(junction);
        }
        operands.restore(junction.pass());
        output.add(new Mark(place.get(), junction.label));
        reachable = true;
    }

    void branch(BranchInstruction branch) {
        Opcode opcode = branch.opcode();
        Junction target = junctionAt(branch.target());
        switch (opcode) {
            case GOTO, GOTO_W -> jump(target);
            case IFNULL, IFNONNULL, IF_ACMPEQ, IF_ACMPNE ->
                throw place.get().refuse("null, or == on objects", "compare lengths, elements or components");
            case IFEQ, IFNE, IFLT, IFGE, IFGT, IFLE -> {
                Value tested = operands.pop();
                if (tested instanceof Value.Ordering ordering) {
                    jumpIf(Arithmetic.comparison(opcode, ordering), target);
                } else if (!(operands.scalar(tested) instanceof Constant(var _, Number flag))
                        || (opcode != Opcode.IFEQ && opcode != Opcode.IFNE)) {
                    jumpIf(Arithmetic.comparison(opcode, operands.scalar(tested), Constant.of(0)), target);
                } else if ((flag.intValue() == 0) == (opcode == Opcode.IFEQ)) {
                    jump(target);
                }
            }
            default -> {
                Expression right = operands.popScalar();
                jumpIf(Arithmetic.comparison(opcode, operands.popScalar(), right), target);
            }
        }
    }

    /** Each target is reached through a jump of its own, which can assign the operands that differ there. */
    void choose(List<SwitchCase> cases, java.lang.classfile.Label otherwise) {
        Map<java.lang.classfile.Label, Label> entries = new LinkedHashMap<>();
        Map<Integer, Label> byValue = new LinkedHashMap<>();
        cases.forEach(each -> byValue.put(each.caseValue(), entries.computeIfAbsent(each.target(), _ -> new Label())));
        output.add(new Switch(place.get(), operands.popScalar(), byValue));
        jump(junctionAt(otherwise));
        entries.forEach((target, entry) -> {
            output.add(new Mark(place.get(), entry));
            jump(junctionAt(target));
        });
    }

    void leave(List<Value> result) {
        operands.restore(result);
        jump(end);
    }

    void raise(Value exception) {
        if (!(exception instanceof Value.Thrown(Value.Text text))) {
            throw Refusals.misuse(place.get(), exception);
        }
        if (text.values().size() > MOST_VALUES_IN_MESSAGE) {
            throw place.get()
                    .refuse(
                            "more than " + MOST_VALUES_IN_MESSAGE + " values in an exception's message",
                            "leave some out");
        }
        output.add(new Throw(place.get(), text.template(), text.values()));
        reachable = false;
    }

    Optional<Value> end() {
        List<Statement> statements = output.statements();
        boolean onlyAtEnd = end.ways() == 1
                && statements.getLast() instanceof If(var _, var _, List<Statement> steps, var _)
                && steps.getLast().targets().contains(end.label)
                && ((If) statements.getLast()).condition() == ALWAYS;
        if (onlyAtEnd) {
            statements.removeLast();
        } else {
            output.add(new Mark(place.get(), end.label));
        }
        return end.pass().stream().findFirst();
    }

    private void jump(Junction target) {
        jumpIf(ALWAYS, target);
        reachable = false;
    }

    private void jumpIf(Expression condition, Junction target) {
        output.add(new If(place.get(), condition, target.jumpFrom(place.get(), operands.snapshot()), List.of()));
    }

    private Junction junctionAt(java.lang.classfile.Label label) {
        return junctions.computeIfAbsent(label, _ -> new Junction());
    }
}
