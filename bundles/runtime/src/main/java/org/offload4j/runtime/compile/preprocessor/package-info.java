/**
 * A C17 preprocessor with GNU's common extensions, for a source whose compiler is a driver that we cannot ask beforehand.
 * Start at {@link org.offload4j.runtime.compile.preprocessor.Variants}.
 *
 * <p>It uses no other package of the runtime.
 */
@NullMarked
package org.offload4j.runtime.compile.preprocessor;

import org.jspecify.annotations.NullMarked;
