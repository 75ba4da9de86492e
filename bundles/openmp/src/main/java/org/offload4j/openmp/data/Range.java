package org.offload4j.openmp.data;

/** The addresses from {@link #begin} up to, and without, {@link #end}. */
public abstract class Range {
    public final long begin;
    public final long end;

    protected Range(long begin, long end) {
        this.begin = begin;
        this.end = end;
    }

    public final long bytes() {
        return end - begin;
    }

    public final boolean contains(long address) {
        return address >= begin && address < end;
    }

    public final boolean contains(long address, long bytes) {
        return contains(address) && bytes <= end - address;
    }
}
