package org.offload4j.ops;

import java.util.List;
import org.offload4j.DeviceBuffer;
import org.offload4j.Event;

/** The operations in which each tile starts from the sum of those before it. */
final class Scans {
    private Scans() {}

    static Event prefixSum(Call call, DeviceBuffer<?> x, DeviceBuffer<?> out, boolean exclusive) {
        Element element = call.element("x", x);
        long n = x.length();
        call.expect("out", out, element, n);
        call.sameOrApart("x", x, "out", out);
        Tiles tiles = call.tiles(n);
        try (DeviceBuffer<?> sums = call.scratch(call.kernels.wide(element), tiles.count())) {
            if (tiles.count() > 1) {
                call.teams(element, "sum_tiles", tiles.count() - 1, n, tiles.size(), x, sums);
            }
            return call.teams(element, "prefix_sums", tiles.count(), n, tiles.size(), exclusive, x, sums, out);
        }
    }

    static Event compact(
            Call call, DeviceBuffer<?> x, DeviceBuffer<?> keep, DeviceBuffer<?> out, DeviceBuffer<?> count) {
        Element element = call.element("x", x);
        long n = x.length();
        call.expectLength("keep", keep, n);
        if (!List.of(boolean[].class, byte[].class, int[].class).contains(keep.arrayType())) {
            throw call.wrongType("keep", keep, "boolean, byte or int");
        }
        int flagBytes = keep.arrayType() == int[].class ? Integer.BYTES : 1;
        call.expectRoom("out", out, element, n);
        call.expectRoom("count", count, Element.LONG, 1);
        call.apart("x", x, "out", out);
        call.apart("keep", keep, "out", out);
        for (DeviceBuffer<?> other : List.of(x, keep, out)) {
            call.apart("count", count, "another buffer", other);
        }
        Tiles tiles = call.tiles(n);
        try (DeviceBuffer<?> counts = call.scratch(Element.LONG, tiles.count())) {
            call.teams(element, "count_kept", tiles.count(), n, tiles.size(), keep, flagBytes, counts);
            return call.teams(
                    element, "compact", tiles.count(), n, tiles.size(), x, keep, flagBytes, counts, out, count);
        }
    }
}
