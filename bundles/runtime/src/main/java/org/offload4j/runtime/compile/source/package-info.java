/**
 * Owns C as text: a source with the user's headers, device-rtl's headers, their tokens and macros, and writing all of them
 * into one text. It runs no compiler.
 *
 * <p>It may use {@code image}, and no other package of the runtime.
 */
@NullMarked
package org.offload4j.runtime.compile.source;

import org.jspecify.annotations.NullMarked;
