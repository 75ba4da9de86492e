package org.offload4j.ops;

import org.offload4j.DeviceBuffer;
import org.offload4j.Event;

/**
 * A matrix product, by the kernels of product.h.
 *
 * @param transposed whether b is stored with a row for each column of c
 */
record Product(Call call, long m, long n, long k, boolean transposed) {
    /** A tile's side on a GPU, and a multiple of the strips on a CPU. */
    private static final int SIDE = 64;

    /** On a CPU: no more rows than product_cpu.h has room for. A larger tile copies less of a and b. */
    private static final int ROWS = 256;

    private static final int COLUMNS = 512;

    Event run(DeviceBuffer<?> a, DeviceBuffer<?> b, DeviceBuffer<?> c) {
        Element element = call.element("a", a);
        call.expectMatrix("a", a, element, m, k);
        call.expectMatrix("b", b, element, transposed ? n : k, transposed ? k : n);
        call.expectMatrix("c", c, element, m, n);
        call.apart("a", a, "c", c);
        call.apart("b", b, "c", c);
        if (k == 0 || c.length() == 0) {
            return call.kernels.queue.fill(c, 0);
        } else if (n == 1) {
            return timesVector(element, a, b, c);
        } else if (m == 1 && transposed) {
            return timesVector(element, b, a, c);
        }
        long rows = call.kernels.onGpu ? SIDE : ROWS;
        long columns = call.kernels.onGpu ? SIDE : COLUMNS;
        while (columns > SIDE && tiles(rows, columns) < 2L * call.kernels.computeUnits) {
            if (columns > rows) {
                columns /= 2;
            } else {
                rows /= 2;
            }
        }
        return call.teams(
                element,
                "product",
                tiles(rows, columns),
                m,
                n,
                k,
                rows,
                columns,
                a,
                b,
                transposed ? 1 : n,
                transposed ? k : 1,
                c);
    }

    private long tiles(long rows, long columns) {
        return Math.ceilDiv(m, rows) * Math.ceilDiv(n, columns);
    }

    private Event timesVector(Element element, DeviceBuffer<?> matrix, DeviceBuffer<?> vector, DeviceBuffer<?> c) {
        long rows = c.length();
        boolean onGpu = call.kernels.onGpu;
        int members = onGpu ? Math.clamp(Long.highestOneBit(k / 4), 32, Kernels.GPU_TEAM) : 1;
        long tile = Math.max(Math.ceilDiv(rows, 1 << 16), onGpu ? 1 : (1 << 14) / k);
        return call.blocks(
                element, "times_vector", Math.ceilDiv(rows, tile), members, rows, tile, k, matrix, vector, c);
    }
}
