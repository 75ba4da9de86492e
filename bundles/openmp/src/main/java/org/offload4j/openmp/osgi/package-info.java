/** The components, and the libraries that Java code loads through them. */
@NullMarked
package org.offload4j.openmp.osgi;

import org.jspecify.annotations.NullMarked;
