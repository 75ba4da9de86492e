package org.offload4j.runtime.concurrent;

/** Puts 128 bytes before a subclass's fields, so that they share no cache line with the object before. */
@SuppressWarnings("unused")
public abstract class Padded {
    // The int fills the gap after the header, where the JVM would otherwise put a subclass's field.
    private int gap;
    private long p0, p1, p2, p3, p4, p5, p6, p7, p8, p9, p10, p11, p12, p13, p14, p15;

    protected Padded() {}
}
