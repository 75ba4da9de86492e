package org.offload4j.javakernels.read;

import static java.util.Objects.requireNonNull;

import java.lang.classfile.CodeElement;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LocalVariable;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.constant.ClassDesc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds a method's variables. The JVM has only slots, which javac reuses, and a class file need not name them. So the stores
 * that can reach a common load are one variable.
 */
final class Locals {
    /**
     * @param id tells it from the method's other variables
     * @param assignedOnce whether it has one store, which then comes before each of its loads
     */
    record Local(int id, String name, boolean assignedOnce) {}

    final List<CodeElement> code;

    /** The slot of each argument, with that of a constructor's own record first. */
    private final List<Integer> argumentSlots = new ArrayList<>();

    private final Map<Label, Integer> positions = new HashMap<>();

    /** For each loop's head, the position of the last jump back to it. */
    private final Map<Label, Integer> loopEnds = new HashMap<>();

    /** A union-find forest. A node is a position in the code, or beyond its end an argument. */
    private final int[] parents;

    private final Map<Integer, Integer> stores = new HashMap<>();
    private final Map<Integer, String> names = new HashMap<>();

    Locals(Method method) {
        code = method.code().elementList();
        int next = 0;
        if (method.isConstructor()) {
            argumentSlots.add(next++);
        }
        for (ClassDesc type : method.argumentTypes()) {
            argumentSlots.add(next);
            next += TypeKind.from(type).slotSize();
        }
        parents = IntStream.range(0, code.size() + argumentSlots.size()).toArray();
        for (int at = 0; at < code.size(); at++) {
            if (code.get(at) instanceof LabelTarget target) {
                positions.put(target.label(), at);
            }
        }
        joinLoadsWithStores();
        for (int node = 0; node < parents.length; node++) {
            if (storedSlot(node) >= 0) {
                stores.merge(root(node), 1, Integer::sum);
            }
        }
        findNames();
    }

    /** The variable of a load, a store or an increment. */
    Local at(int position) {
        int root = root(position);
        return new Local(root, names.getOrDefault(root, "v"), stores.getOrDefault(root, 0) == 1);
    }

    Local argument(int index) {
        Local local = at(code.size() + index);
        return names.containsKey(local.id()) ? local : new Local(local.id(), "arg" + index, local.assignedOnce());
    }

    boolean isLoopHead(Label label) {
        return loopEnds.containsKey(label);
    }

    boolean isInLoop(Label label, Label head) {
        return position(label) > position(head) && position(label) < requireNonNull(loopEnds.get(head));
    }

    int position(Label label) {
        return requireNonNull(positions.get(label));
    }

    /** Walks back from each load until it meets stores, or a way that another load of the slot has walked. */
    private void joinLoadsWithStores() {
        List<List<Integer>> predecessors = predecessors();
        Map<Integer, int[]> walkedBySlot = new HashMap<>();
        for (int load = 0; load < code.size(); load++) {
            int slot = loadedSlot(load);
            if (slot < 0) {
                continue;
            }
            int[] walkedBy = walkedBySlot.computeIfAbsent(slot, _ -> new int[code.size()]);
            for (Deque<Integer> next = new ArrayDeque<>(List.of(load)); !next.isEmpty(); ) {
                int at = next.pop();
                if (walkedBy[at] != 0) {
                    join(load, walkedBy[at] - 1);
                    continue;
                }
                walkedBy[at] = load + 1;
                if (at == 0 && argumentSlots.contains(slot)) {
                    join(load, code.size() + argumentSlots.indexOf(slot));
                }
                for (int before : predecessors.get(at)) {
                    if (storedSlot(before) == slot) {
                        join(load, before);
                    } else {
                        next.push(before);
                    }
                }
            }
        }
    }

    private List<List<Integer>> predecessors() {
        List<List<Integer>> all = Stream.<List<Integer>>generate(ArrayList::new)
                .limit(code.size() + 1L)
                .toList();
        for (int at = 0; at < code.size(); at++) {
            for (Label target : targets(code.get(at))) {
                all.get(position(target)).add(at);
                if (position(target) < at) {
                    loopEnds.put(target, at);
                }
            }
            if (goesOn(code.get(at))) {
                all.get(at + 1).add(at);
            }
        }
        return all;
    }

    private static List<Label> targets(CodeElement element) {
        return switch (element) {
            case BranchInstruction branch -> List.of(branch.target());
            case TableSwitchInstruction table -> targets(table.defaultTarget(), table.cases());
            case LookupSwitchInstruction lookup -> targets(lookup.defaultTarget(), lookup.cases());
            default -> List.of();
        };
    }

    private static List<Label> targets(Label otherwise, List<SwitchCase> cases) {
        return Stream.concat(Stream.of(otherwise), cases.stream().map(SwitchCase::target))
                .toList();
    }

    private static boolean goesOn(CodeElement element) {
        return switch (element) {
            case BranchInstruction branch -> branch.opcode() != Opcode.GOTO && branch.opcode() != Opcode.GOTO_W;
            case TableSwitchInstruction _, LookupSwitchInstruction _, ReturnInstruction _, ThrowInstruction _ -> false;
            default -> true;
        };
    }

    private int loadedSlot(int at) {
        return switch (code.get(at)) {
            case LoadInstruction load -> load.slot();
            case IncrementInstruction increment -> increment.slot();
            default -> -1;
        };
    }

    private int storedSlot(int node) {
        if (node >= code.size()) {
            return argumentSlots.get(node - code.size());
        }
        return switch (code.get(node)) {
            case StoreInstruction store -> store.slot();
            case IncrementInstruction increment -> increment.slot();
            default -> -1;
        };
    }

    private void findNames() {
        for (CodeElement element : code) {
            if (element instanceof LocalVariable variable) {
                String name = variable.name().stringValue();
                int start = position(variable.startScope());
                int argument = argumentSlots.indexOf(variable.slot());
                if (argument >= 0) {
                    names.put(root(code.size() + argument), name);
                }
                for (int at = start; at < positions.getOrDefault(variable.endScope(), code.size()); at++) {
                    if (loadedSlot(at) == variable.slot()) {
                        names.put(root(at), name);
                    }
                }
            }
        }
    }

    private void join(int a, int b) {
        parents[root(a)] = root(b);
    }

    private int root(int node) {
        int root = node;
        while (parents[root] != root) {
            parents[root] = parents[parents[root]];
            root = parents[root];
        }
        return root;
    }
}
