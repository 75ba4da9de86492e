/** The operations on buffers that most programs need. {@link org.offload4j.ops.Ops} uses only the public API. */
@Export
@Version("1.0.0")
@NullMarked
package org.offload4j.ops;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
