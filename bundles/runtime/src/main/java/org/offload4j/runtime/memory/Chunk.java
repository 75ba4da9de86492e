package org.offload4j.runtime.memory;

/**
 * Memory as it came from the driver.
 *
 * @param address where the device sees it
 * @param hostAddress where the host sees it, if it can
 * @param bytes its size
 */
public record Chunk(long address, long hostAddress, long bytes) {}
