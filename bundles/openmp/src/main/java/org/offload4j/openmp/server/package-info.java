/** Carries out constructs and routines, for the libraries and devices that are present. */
@NullMarked
package org.offload4j.openmp.server;

import org.jspecify.annotations.NullMarked;
