/**
 * A kernel as a tree of statements, which the stages hand to each other.
 */
@NullMarked
package org.offload4j.javakernels.code;

import org.jspecify.annotations.NullMarked;
