/**
 * Any device with an OpenCL driver that has shared virtual memory. {@code Cl} and {@code ClFunction} declare the API,
 * {@code OpenCl} checks its calls, and the rest is the plugin.
 */
@NullMarked
package org.offload4j.opencl;

import org.jspecify.annotations.NullMarked;
