package org.offload4j;

import java.time.Duration;
import java.util.List;

/**
 * What a reload did.
 *
 * @param backend the backend afterwards
 * @param pause how long calls were held up
 * @param bytesMoved how much was copied to the host, and then back
 * @param revoked a line on each thing that did not survive, whose handles throw {@link DeviceRemovedException} or, for a
 *     device that had failed, {@link DeviceLostException}
 */
public record ReloadReport(BackendInfo backend, Duration pause, long bytesMoved, List<String> revoked) {
    /** Copies the list, so that the record cannot change. */
    public ReloadReport {
        revoked = List.copyOf(revoked);
    }
}
