/**
 * What users hold: the API's interfaces, each tied to its owner. A handle checks a call, reports it to the tracer and passes
 * it down. A {@code Scope} closes whatever was made through it.
 *
 * <p>It may use {@code backend} and the layers below. It never calls a driver.
 */
@NullMarked
package org.offload4j.runtime.handles;

import org.jspecify.annotations.NullMarked;
