/** What users can set, and how it is read. */
@NullMarked
package org.offload4j.runtime.config;

import org.jspecify.annotations.NullMarked;
