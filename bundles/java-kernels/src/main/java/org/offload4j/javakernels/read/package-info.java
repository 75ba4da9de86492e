/**
 * Reads bytecode into flat statements with labels, and with Java's run-time checks spelled out. It refuses whatever has
 * no such form, as objects and recursion.
 */
@NullMarked
package org.offload4j.javakernels.read;

import org.jspecify.annotations.NullMarked;
