/** Records, checks and intercepts the test backend's calls. Start at {@link org.offload4j.testbackend.control.TestDriver}. */
@NullMarked
package org.offload4j.testbackend.control;

import org.jspecify.annotations.NullMarked;
