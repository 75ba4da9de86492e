package org.offload4j.javakernels.code;

/** The target of jumps. It is equal only to itself. */
public final class Label {}
