/**
 * A backend for {@code toy1}, an architecture that the runtime has never heard of. It is test code, and runs kernels on the
 * calling thread. The tests pack it as a bundle that imports only the API, the SPI and OSGi.
 */
@NullMarked
package org.offload4j.itests.toy.backend;

import org.jspecify.annotations.NullMarked;
