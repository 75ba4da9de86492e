/**
 * Owns all contact with the OSGi framework. It starts and stops the runtime, registers the {@code Offload} and
 * {@code Device} services, installs and reloads backends as bundles, and finds the settings.
 *
 * <p>It is the top layer: it may use every other package of the runtime, and none uses it. It is the only package that
 * imports OSGi. It holds no lock while it calls the framework, because the framework runs users' code.
 */
@NullMarked
package org.offload4j.runtime.osgi;

import org.jspecify.annotations.NullMarked;
