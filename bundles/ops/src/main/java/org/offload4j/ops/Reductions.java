package org.offload4j.ops;

import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceBuffer;
import org.offload4j.Event;

/** Reduces a buffer to one number, in two launches: one over the tiles, and one over their results. */
final class Reductions {
    enum Extreme {
        MIN(false, false),
        MAX(true, false),
        ARG_MIN(false, true),
        ARG_MAX(true, true);

        private final boolean greatest;
        private final boolean asIndex;

        Extreme(boolean greatest, boolean asIndex) {
            this.greatest = greatest;
            this.asIndex = asIndex;
        }
    }

    private final Call call;
    private final DeviceBuffer<?> x;
    private final Element element;
    private final Tiles tiles;

    Reductions(Call call, DeviceBuffer<?> x) {
        this.call = call;
        this.x = x;
        element = call.element("x", x);
        tiles = call.tiles(x.length());
    }

    Number sum(@Nullable DeviceBuffer<?> factors) {
        Number sum = call.download(call.kernels.wide(element), result -> sum(factors, result));
        return sum instanceof Float narrow ? Double.valueOf(narrow) : sum;
    }

    Event sum(@Nullable DeviceBuffer<?> factors, DeviceBuffer<?> result) {
        Element wide = call.kernels.wide(element);
        boolean asElement = result.arrayType() != wide.arrayType;
        if (asElement && element != wide && result.arrayType() != element.arrayType) {
            throw call.wrongType("result", result, element + " or " + wide);
        }
        call.expectRoom("result", result, asElement ? element : wide, 1);
        try (DeviceBuffer<?> sums = call.scratch(wide, tiles.count())) {
            if (factors == null) {
                call.teams(element, "sum_tiles", tiles.count(), x.length(), tiles.size(), x, sums);
            } else {
                call.expect("y", factors, element, x.length());
                call.teams(element, "dot_tiles", tiles.count(), x.length(), tiles.size(), x, factors, sums);
            }
            return call.teams(element, "total", 1, tiles.count(), sums, asElement, result);
        }
    }

    Number extreme(Extreme wanted) {
        return call.download(resultOf(wanted), result -> extreme(wanted, result));
    }

    Event extreme(Extreme wanted, DeviceBuffer<?> result) {
        call.expectRoom("result", result, resultOf(wanted), 1);
        long n = x.length();
        try (DeviceBuffer<?> merits =
                call.scratch(element.bytes == Long.BYTES ? Element.LONG : Element.INT, tiles.count())) {
            call.teams(element, "best_of_tiles", tiles.count(), n, tiles.size(), wanted.greatest, x, merits);
            return call.teams(
                    element,
                    "find_best",
                    1,
                    n,
                    tiles.size(),
                    wanted.greatest,
                    x,
                    tiles.count(),
                    merits,
                    wanted.asIndex,
                    result);
        }
    }

    private Element resultOf(Extreme wanted) {
        return wanted.asIndex ? Element.LONG : element;
    }
}
