/**
 * Kernels in Java: translates bytecode to offload.h source, which the runtime then treats as any other.
 *
 * <p>{@code Translation} runs the four stages, each a package that uses only {@code code}: {@code read}, {@code check},
 * {@code analyse} and {@code emit}.
 */
@NullMarked
package org.offload4j.javakernels;

import org.jspecify.annotations.NullMarked;
