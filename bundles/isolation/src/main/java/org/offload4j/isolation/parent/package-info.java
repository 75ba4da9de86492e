/** The plugin that the runtime sees. It trusts nothing that it reads from the child, since a wild kernel may have written it. */
@NullMarked
package org.offload4j.isolation.parent;

import org.jspecify.annotations.NullMarked;
