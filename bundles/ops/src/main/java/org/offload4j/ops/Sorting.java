package org.offload4j.ops;

import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceBuffer;
import org.offload4j.Event;

/** Launches the passes of sort.h and the rounds of top.h. */
final class Sorting {
    private static final int DIGITS = 256;

    /** A kernel counts a tile's digits in 32 bits. */
    private static final long LARGEST_TILE = 1L << 31;

    private Sorting() {}

    static Event sort(Call call, DeviceBuffer<?> keys, @Nullable DeviceBuffer<?> given) {
        Element key = call.element("keys", keys);
        long n = keys.length();
        DeviceBuffer<?> values = given == null ? keys : given;
        Element value = call.element("values", values);
        call.expectLength("values", values, n);
        if (given != null) {
            call.apart("keys", keys, "values", values);
        }
        int valueBytes = given == null ? 0 : value.bytes;
        // Each tile costs a count for every digit, and its size has no bearing on the result.
        Tiles tiles = call.kernels.onGpu
                ? call.tiles(n)
                : Tiles.of(n, 1 << 15, Math.max(4L * call.kernels.computeUnits, Math.ceilDiv(n, LARGEST_TILE)));
        try (DeviceBuffer<?> places = call.scratch(Element.LONG, DIGITS * tiles.count());
                DeviceBuffer<?> otherKeys = call.scratch(key, n);
                DeviceBuffer<?> otherValues = call.scratch(value, given == null ? 0 : n)) {
            // The passes are even in number, so the last one writes the caller's buffers.
            for (int pass = 0; pass < key.bytes; pass++) {
                boolean back = pass % 2 == 1;
                int shift = pass * Byte.SIZE;
                DeviceBuffer<?> from = back ? otherKeys : keys;
                call.teams(key, "count_digits", tiles.count(), n, tiles.size(), shift, from, places);
                Scans.prefixSum(call, places, places, true);
                call.teams(
                        key,
                        "move_by_digit",
                        tiles.count(),
                        n,
                        tiles.size(),
                        shift,
                        places,
                        from,
                        back ? keys : otherKeys,
                        valueBytes,
                        back ? otherValues : values,
                        back ? values : otherValues);
            }
            return call.kernels.queue.mark();
        }
    }

    static Event topK(
            Call call,
            long rows,
            long columns,
            int k,
            DeviceBuffer<?> x,
            DeviceBuffer<?> values,
            DeviceBuffer<?> indices) {
        Element element = call.element("x", x);
        call.expectMatrix("x", x, element, rows, columns);
        if (k < 0 || k > columns) {
            throw call.invalid("k is %d, but must be from 0 to the %d columns".formatted(k, columns));
        }
        Element index = indices.arrayType() == int[].class && columns <= Integer.MAX_VALUE ? Element.INT : Element.LONG;
        if (index == Element.LONG && indices.arrayType() != long[].class) {
            throw call.wrongType("indices", indices, columns <= Integer.MAX_VALUE ? "int or long" : "long");
        }
        call.expectMatrix("values", values, element, rows, k);
        call.expectMatrix("indices", indices, index, rows, k);
        call.apart("x", x, "values", values);
        call.apart("x", x, "indices", indices);
        call.apart("values", values, "indices", indices);
        if (values.length() == 0) {
            return call.kernels.queue.mark();
        }
        long shares = sharesOf(call.kernels, rows, columns, k);
        long secondShares = shares == 1 ? 0 : sharesOf(call.kernels, rows, shares * k, k);
        try (DeviceBuffer<?> first = call.scratch(Element.LONG, rows * shares * k);
                DeviceBuffer<?> second = call.scratch(Element.LONG, rows * secondShares * k)) {
            DeviceBuffer<?> heaps = first;
            call.loop(element, "keep_best", rows * shares, rows, columns, k, x, true, columns, second, shares, heaps);
            while (shares > 1) {
                long count = shares * k;
                DeviceBuffer<?> candidates = heaps;
                heaps = candidates == first ? second : first;
                shares = sharesOf(call.kernels, rows, count, k);
                call.loop(
                        element,
                        "keep_best",
                        rows * shares,
                        rows,
                        columns,
                        k,
                        x,
                        false,
                        count,
                        candidates,
                        shares,
                        heaps);
            }
            return call.loop(element, "empty_heaps", rows, rows, columns, k, x, heaps, values, index.bytes, indices);
        }
    }

    /** As many as keep the device busy, but each so long that a round discards most candidates. */
    private static long sharesOf(Kernels kernels, long rows, long candidates, int k) {
        long busy = Math.ceilDiv(kernels.computeUnits * (kernels.onGpu ? 2048L : 2L), rows);
        return Math.clamp(candidates / Math.max(16L * k, kernels.onGpu ? 64 : 1 << 14), 1, busy);
    }
}
