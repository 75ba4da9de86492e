/** Reads compiled images, so that nothing damaged or unsuitable reaches a driver. */
@NullMarked
package org.offload4j.runtime.image;

import org.jspecify.annotations.NullMarked;
