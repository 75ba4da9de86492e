package org.offload4j.openmp.abi;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.IntStream;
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
    /** No record has a larger field, and every address on a stack is. */
    private static final long LARGEST_FIELD = 1L << 44;

    private static final AtomicBoolean WARNED = new AtomicBoolean();

    private final Item item;

    /** Empty without source text. */
    private final List<List<String>> subscripts;

    private final int dimensions;
    private final long elementBytes;
    private final long first;

    /** Takes one of a construct's items. */
    public StridedSection(Item item, List<Item> all) {
        this.item = item;
        subscripts = Subscripts.of(item.expression());
        dimensions = countDimensions(all);
        elementBytes = stride(dimensions);
        first = item.parent() < 0 ? firstInArray() : firstInStructure(all);
    }

    /** The records begin at the first subscript that is a section. A dimension of one element can look like the last. */
    private int countDimensions(List<Item> all) {
        int written =
                (int) subscripts.stream().dropWhile(parts -> parts.size() == 1).count();
        if (written > 0 && isElementRecord(written)) {
            return written;
        }
        int[] readings = IntStream.rangeClosed(1, MOST_DIMENSIONS)
                .takeWhile(index -> couldBeRecord(index, all))
                .filter(index -> isElementRecord(index) && rowsFit(index))
                .toArray();
        if (readings.length == 0
                || (readings.length > 1 && IntStream.range(0, readings[0]).allMatch(index -> count(index) > 0))) {
            throw unplaceable((subscripts.isEmpty() ? "build with -g, or " : "") + "update it in contiguous parts");
        }
        return readings[0];
    }

    /** What follows the last record is the rest of the caller's frame, which may hold another section's records. */
    private boolean couldBeRecord(int index, List<Item> all) {
        return stride(index) > 0
                && Long.compareUnsigned(field(index, 0) | count(index) | stride(index), LARGEST_FIELD) < 0
                && all.stream().noneMatch(other -> other.begin() == item.begin() + (long) index * RECORD);
    }

    /** Whether, with this many dimensions, each one's elements lie within a step of the one outside it. */
    private boolean rowsFit(int rank) {
        return IntStream.rangeClosed(1, rank)
                .allMatch(inner -> (count(inner) - 1) * stride(inner) + stride(rank) <= stride(inner - 1));
    }

    /** The item's size is the number of records if the last count is a constant, and otherwise the bytes that it counts. */
    private boolean isElementRecord(int index) {
        return field(index, 0) == 0
                && count(index) == 1
                && (item.bytes() == index + 1 || item.bytes() == count(index - 1) * stride(index));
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
        if (subscripts.size() > dimensions
                && !subscripts.get(subscripts.size() - dimensions - 1).equals(List.of("0"))) {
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
        if (subscripts.isEmpty() && !WARNED.getAndSet(true)) {
            System.getLogger("org.offload4j")
                    .log(
                            System.Logger.Level.WARNING,
                            "a target update moves the wrong rows if an outer dimension has both a lower bound and a stride; build with -g to make sure");
        }
        int index = subscripts.size() - dimensions + dimension;
        if (!subscripts.isEmpty() && (index < 0 || subscripts.get(index).size() > 3)) {
            throw unplaceable("write its subscripts one after another, with no leading :: in them");
        }
        String step = index >= 0 && subscripts.get(index).size() == 3
                ? subscripts.get(index).getLast()
                : "";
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
