/**
 * NEC's Vector Engine, through AVEO. {@code VeoFunction} declares it, {@code Veo} calls it, {@code VeProcess} and
 * {@code Requests} check the calls, and the rest is the plugin.
 */
@NullMarked
package org.offload4j.ve;

import org.jspecify.annotations.NullMarked;
