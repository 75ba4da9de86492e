package org.offload4j.selftest;

/**
 * How one check went on one device.
 *
 * @param device the device's id
 * @param check the check's name
 * @param verdict the outcome
 * @param cause one line that says why, or empty for a pass
 */
public record Result(String device, String check, Verdict verdict, String cause) {
    /** An unsupported check counts as neither passed nor failed. */
    public enum Verdict {
        PASS,
        FAIL,
        UNSUPPORTED
    }
}
