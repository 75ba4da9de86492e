package org.offload4j.runtime.image;

/** An exported variable. */
public record GlobalSymbol(String name, long bytes, boolean readOnly) {}
