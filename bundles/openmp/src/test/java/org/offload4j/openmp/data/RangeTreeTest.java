package org.offload4j.openmp.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class RangeTreeTest {
    private static final int ADDRESSES = 400_000;

    private static final class Span extends Range {
        Span(long begin, long end) {
            super(begin, end);
        }
    }

    private final RangeTree<Span> tree = new RangeTree<>();
    private final TreeMap<Long, Span> model = new TreeMap<>();
    private final Random random = new Random(1);

    @Test
    void agreesWithASortedMapWhileItGrowsDeepAndEmptiesAgain() {
        for (int round = 0; round < 2; round++) {
            while (model.size() < 20_000) {
                step(0.8);
            }
            assertThat(tree.toList()).isEqualTo(model.values().stream().toList());
            while (!model.isEmpty()) {
                step(0.2);
            }
            assertThat(tree.toList()).isEmpty();
        }
    }

    private void step(double chanceToAdd) {
        long begin = random.nextInt(ADDRESSES);
        long end = begin + 1 + random.nextInt(8);
        Span below = value(model.floorEntry(begin));
        Span at = below != null && below.end > begin ? below : null;
        Span after = value(model.higherEntry(begin));
        Span overlapping = at != null ? at : after != null && after.begin < end ? after : null;
        assertSame(at, tree.at(begin));
        assertSame(after, tree.after(begin));
        assertSame(overlapping, tree.overlapping(begin, end));

        Span near = below != null ? below : after;
        if (random.nextDouble() >= chanceToAdd && near != null) {
            tree.remove(model.remove(near.begin));
        } else if (overlapping == null) {
            model.put(begin, new Span(begin, end));
            tree.add(model.get(begin));
        }
    }

    private static Span value(Map.Entry<Long, Span> entry) {
        return entry == null ? null : entry.getValue();
    }
}
