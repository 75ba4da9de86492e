/**
 * What Offload4j's own bundles share. It is no part of the API or the SPI, and can change in any release, so those bundles
 * must all be of one version.
 */
@Export(attribute = "x-internal:=true")
@Version("1.0.0")
@NullMarked
package org.offload4j.internal;

import org.jspecify.annotations.NullMarked;
import org.osgi.annotation.bundle.Export;
import org.osgi.annotation.versioning.Version;
