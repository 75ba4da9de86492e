package org.offload4j.openmp.abi;

import java.util.List;
import java.util.function.Consumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * An array section of {@code target update} that has gaps.
 *
 * <p>For each dimension clang 22 passes the lower bound, the count, and the step times the size of a row, and then a record
 * for the element. Three things have to be recovered: how many records there are, where a structure's member starts, and
 * the size of a row. What cannot be is refused, except that an outer step is taken to be 1 if there is no source text.
 */
public final class StridedSection {
    private static final int RECORD = 3 * Memory.WORD;
    private static final int MOST_DIMENSIONS = 32;
    private static final Pattern SUBSCRIPT = Pattern.compile("\\[([^\\[\\]]*)]");

    private final Item item;
    private final int dimensions;
    private final long elementBytes;
    private final long first;

    /** Takes one of a construct's items. */
    public StridedSection(Item item, List<Item> all) {
        this.item = item;
        dimensions = findElementRecord();
        elementBytes = stride(dimensions);
        first = item.parent() < 0 ? firstInArray() : firstInStructure(all);
    }

    /** The item's size is the number of records if the last count is a constant, and otherwise the bytes that it counts. */
    private int findElementRecord() {
        for (int i = 1; i <= MOST_DIMENSIONS; i++) {
            if (field(i, 0) == 0
                    && count(i) == 1
                    && (item.bytes() == i + 1 || item.bytes() == count(i - 1) * stride(i))) {
                return i;
            }
        }
        throw unplaceable("update it in contiguous parts");
    }

    /** The structure's own item runs from the first element of its lowest listed member to that of its highest. */
    private long firstInStructure(List<Item> all) {
        Item whole = all.stream()
                .filter(other -> other.index() == item.parent())
                .findFirst()
                .orElseThrow();
        List<Item> others = all.stream()
                .filter(other -> other != item && other.parent() == item.parent())
                .toList();
        if (others.stream().noneMatch(other -> other.has(Item.STRIDED))) {
            if (others.stream().allMatch(other -> other.begin() > whole.begin())) {
                return whole.begin();
            }
            if (dimensions == 1 && others.stream().allMatch(other -> other.end() <= whole.end() - elementBytes)) {
                return whole.end() - elementBytes;
            }
        }
        throw unplaceable("give this member a target update of its own");
    }

    private OffloadException unplaceable(String advice) {
        return new OffloadException(
                ErrorCode.UNSUPPORTED, "clang 22 does not say where " + item.expression() + " lies; " + advice);
    }

    /** Gives each run of adjacent elements as an item of its own. */
    public void forEachRun(Consumer<Item> action) {
        int outer = dimensions;
        long run = elementBytes;
        while (outer > 0 && stride(outer - 1) == run) {
            run *= count(--outer);
        }
        visit(first, 0, outer, run, action);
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

    private long firstInArray() {
        if (item.expression().matches(".*\\[(?!0])[^:\\[\\]]+](\\[[^\\[\\]]*]){" + dimensions + "}")) {
            throw unplaceable("write an index before the section as [i:1], or take a pointer to the row");
        }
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
            throw unplaceable("an outer dimension with a lower bound needs a plain number as its stride");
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
