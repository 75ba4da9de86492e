/**
 * Owns the runtime's settings: their names ({@link org.offload4j.runtime.config.Option}), the parsing of their values,
 * and the immutable {@link org.offload4j.runtime.config.Settings} that the other packages read.
 *
 * <p>It uses only the API bundle. It does not know where a value comes from; {@code osgi} looks values up.
 */
@NullMarked
package org.offload4j.runtime.config;

import org.jspecify.annotations.NullMarked;
