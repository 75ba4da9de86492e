/**
 * Translates a source that includes offload.h into OpenCL C with the same meaning. Start at {@link
 * org.offload4j.runtime.compile.opencl.OpenClDialect}.
 *
 * <p>It may use {@code compile.source} and {@code compile.preprocessor}, and no other package of the runtime.
 */
@NullMarked
package org.offload4j.runtime.compile.opencl;

import org.jspecify.annotations.NullMarked;
