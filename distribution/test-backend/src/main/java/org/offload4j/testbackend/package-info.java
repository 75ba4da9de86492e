/**
 * A backend named {@code test}, with two devices that work as the host's does. Every call to it goes through
 * {@link org.offload4j.testbackend.control.TestDriver}.
 */
@NullMarked
package org.offload4j.testbackend;

import org.jspecify.annotations.NullMarked;
