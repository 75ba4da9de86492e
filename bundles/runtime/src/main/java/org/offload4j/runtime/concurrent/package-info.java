/**
 * Tools for threads: the gate, locks and their {@linkplain org.offload4j.runtime.concurrent.LockRank ranks}, back-off, and
 * the one place that starts a thread. It uses no other package of the runtime.
 */
@NullMarked
package org.offload4j.runtime.concurrent;

import org.jspecify.annotations.NullMarked;
