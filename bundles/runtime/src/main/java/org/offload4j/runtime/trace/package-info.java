/**
 * One source of events, the {@link org.offload4j.runtime.trace.Tracer}, and its listeners: the log, Chrome traces and
 * Flight Recorder. It may use {@code concurrent}. A trace that fails never fails the call that it reports.
 */
@NullMarked
package org.offload4j.runtime.trace;

import org.jspecify.annotations.NullMarked;
