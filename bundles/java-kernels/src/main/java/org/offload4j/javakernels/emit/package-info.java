/**
 * Writes C. device-rtl's offload/java.h defines the names that start with {@code java_} and {@code JAVA_}.
 */
@NullMarked
package org.offload4j.javakernels.emit;

import org.jspecify.annotations.NullMarked;
