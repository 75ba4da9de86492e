package org.offload4j.javakernels.read;

import static java.util.Objects.requireNonNull;

import java.lang.classfile.Instruction;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.ArrayLoadInstruction;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.ConvertInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.NewMultiArrayInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.NopInstruction;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StackInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.Expression.Element;
import org.offload4j.javakernels.code.Expression.Operation;
import org.offload4j.javakernels.code.Expression.Read;
import org.offload4j.javakernels.code.Expression.Wrapping;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.code.Statement.Assign;
import org.offload4j.javakernels.code.Statement.CheckIndex;
import org.offload4j.javakernels.code.Statement.Clear;
import org.offload4j.javakernels.code.Statement.If;
import org.offload4j.javakernels.code.Statement.Throw;
import org.offload4j.javakernels.code.Type;
import org.offload4j.javakernels.code.Type.Primitive;
import org.offload4j.javakernels.code.Variable;

/** Reads one method's instructions, in the order in which they are written. */
final class MethodReader {
    final Reading reading;
    final Method method;
    final Output output;
    final Operands operands;
    private final Locals locals;
    private final Map<Integer, Value> variables = new HashMap<>();
    private final Flow flow;
    private Place place;

    MethodReader(Reading reading, Method method, Output output, Place entry) {
        this.reading = reading;
        this.method = method;
        this.output = output;
        place = entry;
        locals = method.locals();
        operands = new Operands(output, this::place);
        flow = new Flow(locals, output, operands, this::place);
    }

    Place place() {
        return place;
    }

    /** Returns the method's result, unless it is void or always throws. */
    Optional<Value> read(List<Value> given) {
        List<Value> arguments = new ArrayList<>(given);
        if (method.isConstructor()) {
            Type type = reading.classes.typeOf(method.ownerType(), method.owner, place);
            arguments.addFirst(new Value.Scalar(new Variable("this", type).read()));
        }
        for (int i = 0; i < arguments.size(); i++) {
            Locals.Local local = locals.argument(i);
            // A method cannot assign its caller's variables, so they need no copy.
            boolean isName = !(arguments.get(i) instanceof Value.Scalar(Expression value)) || value instanceof Read;
            if (isName && local.assignedOnce()) {
                variables.put(local.id(), arguments.get(i));
            } else {
                store(local, arguments.get(i));
            }
        }
        for (int at = 0; at < locals.code.size(); at++) {
            switch (locals.code.get(at)) {
                case LineNumber line ->
                    place = new Place(place.method(), place.file(), line.line(), place.inJdk(), place.caller());
                case LabelTarget target -> flow.reach(target.label());
                case Instruction instruction
                when flow.isReachable() -> {
                    reading.countInstruction(place);
                    refuseTry(at);
                    read(instruction, at);
                }
                default -> {}
            }
        }
        return flow.end();
    }

    /** The record that a constructor is making. */
    Expression self() {
        return operands.scalar(load(locals.argument(0)));
    }

    private void refuseTry(int at) {
        if (method.code().exceptionHandlers().stream().anyMatch(handler -> locals.position(handler.tryStart()) < at)) {
            throw place.refuse(
                    "try, nor a record pattern, which javac wraps in one",
                    "test the condition with if, and catch KernelFaultException around the launch");
        }
    }

    private void read(Instruction instruction, int at) {
        switch (instruction) {
            case ConstantInstruction constant -> operands.push(constant(constant));
            case LoadInstruction _ -> operands.push(load(locals.at(at)));
            case StoreInstruction _ -> store(locals.at(at), operands.pop());
            case IncrementInstruction increment ->
                store(
                        locals.at(at),
                        new Value.Scalar(new Wrapping(
                                "+", operands.scalar(load(locals.at(at))), Constant.of(increment.constant()))));
            case StackInstruction _ -> operands.shuffle(instruction.opcode());
            case ConvertInstruction convert ->
                operands.push(Arithmetic.convert(operands.popScalar(), Primitive.of(convert.toType())));
            case OperatorInstruction _ -> operate(instruction.opcode());
            case ArrayLoadInstruction _ -> operands.push(element(operands.pop(2)));
            case ArrayStoreInstruction _ -> storeElement();
            case NewPrimitiveArrayInstruction array ->
                operands.push(allocate(Primitive.of(array.typeKind()), Array.Space.LOCAL, operands.popScalar()));
            case NewReferenceArrayInstruction array
            when array.componentType().asSymbol().equals(ConstantDescs.CD_Object) ->
                throw place.refuse("an Object[], as String.format takes", "join an exception's message with +");
            case NewReferenceArrayInstruction _, NewMultiArrayInstruction _ -> throw Refusals.nestedArray(place);
            case BranchInstruction branch -> flow.branch(branch);
            case TableSwitchInstruction table -> flow.choose(table.cases(), table.defaultTarget());
            case LookupSwitchInstruction lookup -> flow.choose(lookup.cases(), lookup.defaultTarget());
            case ReturnInstruction exit ->
                flow.leave(
                        method.isConstructor()
                                ? List.of(new Value.Scalar(self()))
                                : operands.pop(exit.typeKind() == TypeKind.VOID ? 0 : 1));
            case ThrowInstruction _ -> flow.raise(operands.pop());
            case MonitorInstruction _ -> throw Refusals.synchronization(place);
            case NopInstruction _ -> {}
            default -> new Members(this).read(instruction);
        }
    }

    private Value constant(ConstantInstruction instruction) {
        return switch (instruction.constantValue()) {
            case Number number -> new Value.Scalar(Constant.of(number));
            case String text -> new Value.Text(Value.Text.escape(text), List.of());
            case ClassDesc type -> new Value.ClassLiteral(type);
            default ->
                throw place.refuse("null", "give the variable an array or a record; an empty array can stand for none");
        };
    }

    private Value load(Locals.Local local) {
        return requireNonNull(variables.get(local.id()));
    }

    /** A variable that is assigned once simply stands for a constant, an array or a lambda. */
    private void store(Locals.Local local, Value value) {
        if (local.assignedOnce()) {
            variables.put(local.id(), output.keep(value, local.name(), place));
        } else {
            Value variable = variables.computeIfAbsent(local.id(), _ -> Output.variableFor(value, local.name(), place));
            operands.beforeAssigning(variable);
            output.add(Output.assignment(variable, value, place));
        }
    }

    private void operate(Opcode opcode) {
        switch (opcode) {
            case ARRAYLENGTH -> operands.push(operands.array(operands.pop()).length);
            case INEG, LNEG, FNEG, DNEG -> operands.push(Arithmetic.negative(operands.popScalar()));
            case LCMP, FCMPL, DCMPL, FCMPG, DCMPG -> {
                Expression right = operands.popScalar();
                operands.push(new Value.Ordering(
                        operands.popScalar(), right, opcode == Opcode.FCMPG || opcode == Opcode.DCMPG));
            }
            case IDIV, LDIV, IREM, LREM -> {
                Expression divisor = checkDivisor(operands.repeatable(operands.popScalar()));
                operands.push(Arithmetic.binary(Arithmetic.operator(opcode), operands.popScalar(), divisor));
            }
            default -> {
                Expression right = operands.popScalar();
                operands.push(Arithmetic.binary(Arithmetic.operator(opcode), operands.popScalar(), right));
            }
        }
    }

    private Expression checkDivisor(Expression divisor) {
        if (!(divisor instanceof Constant(var _, Number known) && known.longValue() != 0)) {
            Statement failure = new Throw(place, "java.lang.ArithmeticException: / by zero", List.of());
            output.add(new If(place, Operation.test(divisor, "==", Constant.of(0)), List.of(failure), List.of()));
        }
        return divisor;
    }

    /** Takes an array and an index, and checks the index. */
    Element element(List<Value> arrayAndIndex) {
        Element element = new Element(
                operands.array(arrayAndIndex.get(0)), operands.repeatable(operands.scalar(arrayAndIndex.get(1))));
        boolean known = element.index() instanceof Constant(var _, Number index)
                && element.array().length instanceof Constant(var _, Number length)
                && index.intValue() >= 0
                && index.intValue() < length.intValue();
        if (!known && !method.isTrusted()) {
            output.add(new CheckIndex(place, element));
        }
        return element;
    }

    private void storeElement() {
        Expression value = operands.popScalar();
        Element element = element(operands.pop(2));
        operands.beforeStoreToMemory();
        output.add(new Assign(place, element, value));
    }

    Value allocate(Primitive element, Array.Space space, Expression length) {
        if (!(length instanceof Constant(var _, Number known)) || known.intValue() < 0) {
            throw place.refuse(
                    space.description + " whose length is not a constant of 0 or more",
                    "give it a constant length, or pass an array as a parameter");
        }
        Array array =
                Array.ofLength(space == Array.Space.SHARED ? "shared" : "array", element, space, known.intValue());
        output.add(new Clear(place, array));
        return new Value.Reference(array);
    }
}
