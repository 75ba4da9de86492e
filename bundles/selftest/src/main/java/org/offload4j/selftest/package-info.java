/**
 * The conformance suite, which observes every operation of a backend through the public API alone.
 *
 * <p>To add a check, write a method in one of the {@code *Checks} classes and name it in that class's list; a new class
 * goes into {@code Suite}'s list. Then give it a broken backend that fails it, in the integration tests' {@code Defects}.
 * A check must pass on a slow machine and on a device that others use too, so it assumes nothing about speed.
 */
@NullMarked
package org.offload4j.selftest;

import org.jspecify.annotations.NullMarked;
