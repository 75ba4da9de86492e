package org.offload4j;

import java.nio.file.Path;
import java.util.List;
import org.osgi.annotation.versioning.ProviderType;

/**
 * Changes which backends are present. Each method blocks until its effect shows in {@link Offload#devices}, and throws
 * {@link OffloadException} with {@link ErrorCode#NOT_FOUND} for an unknown name.
 */
@ProviderType
public interface Backends {
    /** Every backend that is installed or quarantined, by name. */
    List<BackendInfo> list();

    /**
     * Installs and starts a backend. One that finds no driver or device is installed all the same, and says why.
     *
     * @throws OffloadException if the file is no backend, its name is taken or it cannot start; it is then not installed
     */
    BackendInfo install(Path jar);

    /** Installs a shipped backend by its name, or a jar by its URL, as {@link #install(Path)} does. */
    BackendInfo install(String nameOrUrl);

    /** {@linkplain #stop Stops} a backend and removes its code, which happens even if its teardown throws. */
    void uninstall(String name);

    /**
     * Starts a backend, unless it is running.
     *
     * @throws OffloadException with {@link ErrorCode#BACKEND_FAILURE} if it fails; starting may be tried again
     */
    BackendInfo start(String name);

    /**
     * Withdraws a backend's devices, lets their work end, revokes their handles and deinitialises the driver. If the
     * work does not end within a few seconds, this returns with the backend {@link BackendInfo.State#QUARANTINED}. An
     * isolated backend is {@linkplain #kill killed} instead.
     *
     * @throws OffloadException with {@link ErrorCode#BACKEND_FAILURE}, naming every step that failed; the backend has
     *     stopped all the same
     */
    void stop(String name);

    /**
     * Ends the process of an isolated backend, and with that its kernels. Its devices are lost, and it restarts as after a crash.
     *
     * @throws OffloadException with {@link ErrorCode#UNSUPPORTED} if it is not running in a process of its own
     */
    void kill(String name);

    /** Reloads a backend from where its code last came, as {@link #reload(String, ReloadOptions)} does. */
    default ReloadReport reload(String name) {
        return reload(name, ReloadOptions.DEFAULT);
    }

    /** Reloads a backend from a jar, as {@link #reload(String, ReloadOptions)} does. */
    default ReloadReport reload(String name, Path jar) {
        return reload(name, ReloadOptions.DEFAULT.withJar(jar));
    }

    /**
     * Replaces a backend's code while its users keep their handles and see only a pause. Buffers and exported variables keep
     * their content and get new addresses, so a pointer that is stored in one does not survive. Nor does a static variable
     * that a program does not export. Meanwhile {@link #list} shows the progress.
     *
     * @throws OffloadException with {@link ErrorCode#BUSY} if the work does not end in time, or something {@linkplain
     *     DeviceBuffer#keepInPlace cannot move}; with {@link ErrorCode#OUT_OF_MEMORY} if the host has no room for the data;
     *     with {@link ErrorCode#BACKEND_FAILURE} if the new code cannot take over. The old code then carries on.
     * @throws DeviceRemovedException if the old code could not carry on either, or the backend was stopped meanwhile
     */
    ReloadReport reload(String name, ReloadOptions options);
}
