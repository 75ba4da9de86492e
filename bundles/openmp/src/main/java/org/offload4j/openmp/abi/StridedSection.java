package org.offload4j.openmp.abi;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * An array section of {@code target update} that has gaps.
 *
 * <p>For each dimension clang passes the lower bound, the count, and the step times the size of a row. Placing the lower
 * bound takes the size of a row alone. In the innermost dimension that is the element's. In the others the step has to
 * come from the source text, and is taken to be 1 if there is none.
 */
public final class StridedSection {
    private static final int RECORD = 3 * Memory.WORD;
    private static final Pattern SUBSCRIPT = Pattern.compile("\\[([^\\[\\]]*)]");

    private final Item item;
    private final int dimensions;
    private final long elementBytes;

    private StridedSection(Item item) {
        this.item = item;
        dimensions = (int) item.bytes() - 1;
        elementBytes = stride(dimensions);
    }

    public static StridedSection of(Item item) {
        return new StridedSection(item);
    }

    /** Gives each run of adjacent elements as an item of its own. */
    public void forEachRun(Consumer<Item> action) {
        int outer = dimensions;
        long run = elementBytes;
        while (outer > 0 && stride(outer - 1) == run) {
            run *= count(--outer);
        }
        visit(first(), 0, outer, run, action);
    }

    List<Item> elements() {
        List<Item> elements = new ArrayList<>();
        visit(first(), 0, dimensions, elementBytes, elements::add);
        return elements;
    }

    private void visit(long address, int dimension, int outer, long run, Consumer<Item> action) {
        if (dimension == outer) {
            action.accept(new Item(address, address, run, item.type() & ~Item.STRIDED, item.name(), item.index()));
            return;
        }
        for (long i = 0; i < count(dimension); i++) {
            visit(address + i * stride(dimension), dimension + 1, outer, run, action);
        }
    }

    private long first() {
        long address = item.origin();
        for (int dimension = 0; dimension < dimensions; dimension++) {
            long lowerBound = field(dimension, 0);
            if (lowerBound != 0) {
                address += lowerBound
                        * (dimension == dimensions - 1 ? elementBytes : stride(dimension) / writtenStep(dimension));
            }
        }
        return address;
    }

    private long writtenStep(int dimension) {
        List<MatchResult> subscripts =
                SUBSCRIPT.matcher(item.expression()).results().toList();
        int index = subscripts.size() - dimensions + dimension;
        String[] parts =
                index < 0 ? new String[0] : subscripts.get(index).group(1).split(":", -1);
        String step = parts.length == 3 ? parts[2].strip() : "";
        if (!step.matches("([1-9][0-9]{0,8})?")) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    "clang 22 does not say where " + item.expression()
                            + " starts; an outer dimension with a lower bound needs a plain number as its stride");
        }
        return step.isEmpty() ? 1 : Long.parseLong(step);
    }

    private long count(int dimension) {
        return field(dimension, 1);
    }

    private long stride(int dimension) {
        return field(dimension, 2);
    }

    private long field(int dimension, int index) {
        return Memory.word(item.begin() + (long) dimension * RECORD, index);
    }
}
