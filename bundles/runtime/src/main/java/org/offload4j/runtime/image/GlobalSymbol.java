package org.offload4j.runtime.image;

/**
 * An exported variable.
 *
 * @param relocated whether the loader writes an address into it, which differs from one load to the next
 */
public record GlobalSymbol(String name, long bytes, boolean readOnly, boolean relocated) {}
