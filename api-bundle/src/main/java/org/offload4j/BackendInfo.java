package org.offload4j;

import java.util.List;

/**
 * A backend at one moment.
 *
 * @param name its name, such as {@code host}
 * @param version its bundle's version, or empty once that has gone
 * @param state what it is doing
 * @param devices the ids of its devices
 * @param detail why it is in that state, or empty if that needs no explaining
 */
public record BackendInfo(String name, String version, State state, List<String> devices, String detail) {
    /** Copies the list, so that the record cannot change. */
    public BackendInfo {
        devices = List.copyOf(devices);
    }

    /** What a backend is doing. */
    public enum State {
        /** It offers its devices. */
        ACTIVE,
        /** Its code is being replaced. Its devices stay, and calls on them may wait. */
        RELOADING,
        /** It is running, but found no driver or no device. */
        UNAVAILABLE,
        /** Its bundle is running but its memory manager is not, so it offers nothing. Starting it tries again. */
        DETACHED,
        /** It is installed and not running. */
        STOPPED,
        /** Its last start failed. */
        FAILED,
        /** It was stopped with work that did not end. Nothing of it is freed until that work does. */
        QUARANTINED
    }
}
