/** {@code offload demo}: an image filter that carries on while its backend is reloaded, uninstalled and installed again. */
@NullMarked
package org.offload4j.examples;

import org.jspecify.annotations.NullMarked;
