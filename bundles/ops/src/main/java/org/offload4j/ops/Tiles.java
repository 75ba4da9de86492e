package org.offload4j.ops;

/**
 * How a length is cut up among teams. There is always one tile, even of no elements.
 *
 * @param size the elements of each tile but the last
 * @param count the number of tiles
 */
record Tiles(long size, long count) {
    /** About as many teams as a large GPU runs at once. One team can then add up the tiles' results. */
    private static final int MOST = 1024;

    /** A multiple of what any team takes at a time. */
    private static final int STEP = 2048;

    static Tiles of(long n, boolean onGpu) {
        return of(n, onGpu ? STEP : 8 * STEP, MOST);
    }

    static Tiles of(long n, long smallest, long most) {
        long size = Math.max(smallest, Math.ceilDiv(n, most * STEP) * STEP);
        return new Tiles(size, Math.max(1, Math.ceilDiv(n, size)));
    }
}
