/**
 * Owns the formats of compiled images and their containers. It finds an image's target, kernels and variables, and picks
 * the image for a device, so that nothing damaged or unsuitable reaches a driver.
 *
 * <p>It uses no other package of the runtime, takes no lock and never calls a driver.
 */
@NullMarked
package org.offload4j.runtime.image;

import org.jspecify.annotations.NullMarked;
