package org.offload4j.openmp.server;

import java.lang.System.Logger.Level;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import org.offload4j.DeviceRemovedException;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.OutOfDeviceMemoryException;
import org.offload4j.internal.Failures;
import org.offload4j.openmp.abi.Call;
import org.offload4j.openmp.abi.ItemReader;
import org.offload4j.openmp.abi.Shim;
import org.offload4j.openmp.data.InfoLog;

/**
 * Answers every call that reaches our libomptarget, until it is closed.
 *
 * <p>A failure is logged and kept with the calling library, whose later calls are refused. Whether it also ends the process is
 * for C to say, which knows whose JVM this is.
 */
public final class Server implements AutoCloseable {
    private final InfoLog info = new InfoLog();
    private final ItemReader reader = new ItemReader();
    private final HostMappings onHost = new HostMappings();
    private final HostVariables hostVariables = new HostVariables();
    private final Constructs constructs = new Constructs(reader, info, onHost, hostVariables);
    private final Libraries libraries;
    private final Devices devices;
    private final Runnable disconnect;
    private final Runnable reportMissing;
    private final Runnable reportChanged;

    /** The devices come before the first call can, or else that one would run on the host. */
    public Server(Offload offload, boolean hasDevices) {
        Shim shim = Shim.load();
        libraries = new Libraries(shim);
        devices = new Devices(offload, libraries, info, shim.kernelCaller());
        reportMissing = () ->
                devices.failLibraries("the device lacks the OpenMP data that was mapped while there was no device");
        reportChanged = () -> devices.failLibraries(
                "'declare target' variables were used while there was no device, and the device lacks their values");
        if (hasDevices) {
            devices.addAll();
        }
        try {
            disconnect = shim.connect(
                    MethodHandles.lookup().bind(this, "answer", MethodType.methodType(long.class, long.class)));
        } catch (RuntimeException | Error e) {
            devices.removeAll();
            throw e;
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("the upcall has no method", e);
        }
    }

    public void addDevices() {
        devices.addAll();
    }

    public void removeDevices() {
        devices.removeAll();
    }

    /** The registered libraries. Whatever those that have gone had on the devices is released first. */
    public List<Library> libraries() {
        List<Library> gone = libraries.refresh();
        if (!gone.isEmpty()) {
            renewRevokedDevices();
        }
        for (Library library : gone) {
            hostVariables.forget(library);
            if (libraries.current().all().isEmpty()) {
                onHost.clear();
            } else if (library.failure() != null) {
                onHost.dropThoseOf(library);
            }
            for (TargetDevice target : devices.present()) {
                target.unload(library);
                // Its exits have been skipped.
                if (library.failure() != null) {
                    target.data.dropMappingsOf(library);
                }
            }
        }
        // The last to go takes all that is left. A library that has just come waits here until that is over.
        devices.renew(_ -> !gone.isEmpty() && libraries.current().all().isEmpty());
        return libraries.current().all();
    }

    /** Drops a failed library's mappings, and lets it run again. */
    public void reset(Library library) {
        renewRevokedDevices();
        for (TargetDevice target : devices.present()) {
            target.data.dropMappingsOf(library);
            target.prepareAgain();
        }
        onHost.dropThoseOf(library);
        hostVariables.forget(library);
        library.forgetFailure();
    }

    /** A forced reload revokes a device's memory without withdrawing the device. */
    private void renewRevokedDevices() {
        devices.renew(target -> !target.data.isIntact());
    }

    /** Blocks until the calls in progress have ended, running regions among them. */
    @Override
    public void close() {
        disconnect.run();
        devices.removeAll();
    }

    /** The upcall. An exception that left it would end the JVM. */
    @SuppressWarnings("UnusedMethod")
    private long answer(long address) {
        try {
            return dispatch(new Call(address));
        } catch (Throwable thrown) {
            try {
                Call.markFailed(address);
                report(new Call(address), thrown);
            } catch (Throwable ignored) {
                // There is no memory or stack left to say it with.
            }
            return 0;
        }
    }

    private long dispatch(Call call) {
        Call.Operation operation = call.operation();
        switch (operation) {
            case PUSH_COMPONENT -> reader.push(call);
            case SET_INFO -> info.set((int) call.argument(0));
            case COUNT_COMPONENTS -> {
                return reader.count(call);
            }
            case COUNT_DEVICES -> {
                return devicesFor(call).size();
            }
            default -> {
                return onDevice(call, operation);
            }
        }
        return 0;
    }

    private long onDevice(Call call, Call.Operation operation) {
        if (call.generation() > libraries.current().generation()) {
            libraries();
        }
        Libraries.Snapshot known = libraries.current();
        List<TargetDevice> present = devicesFor(call);
        if (!present.isEmpty()) {
            onHost.abandon(reportMissing);
            hostVariables.compare(present.getFirst(), libraries, reportChanged);
        }
        Library caller = known.at(call.site());
        if (caller != null ? caller.failure() != null : hasFailure(known)) {
            call.markFailed();
            return 0;
        }
        return operation.isConstruct()
                ? constructs.serve(call, caller, known, present)
                : new Routines(call, known, present).serve();
    }

    private List<TargetDevice> devicesFor(Call call) {
        return call.policy() == Call.Policy.DISABLED ? List.of() : devices.present();
    }

    /** A caller that has not registered, such as a routine's after a tail call, may be working for any library. */
    private static boolean hasFailure(Libraries.Snapshot known) {
        return known.all().stream().anyMatch(library -> library.failure() != null);
    }

    private void report(Call call, Throwable thrown) {
        String message = (call.operation().isConstruct() ? Constructs.nameOf(call) : Routines.nameOf(call))
                + " failed: " + Failures.describe(thrown);
        ErrorCode code = thrown instanceof OffloadException known ? known.code() : ErrorCode.BACKEND_FAILURE;
        OffloadException failure = switch (thrown) {
            case DeviceRemovedException _ -> new DeviceRemovedException(code, message);
            case OutOfDeviceMemoryException _ -> new OutOfDeviceMemoryException(message);
            default -> new OffloadException(code, message, thrown);
        };
        Libraries.Snapshot known = libraries.current();
        Library caller = known.at(call.site());
        (caller == null ? known.all() : List.of(caller)).forEach(library -> library.fail(failure));
        InfoLog.log(Level.ERROR, message);
        if (info.shows(InfoLog.TABLE_ON_FAILURE)) {
            for (TargetDevice target : devices.present()) {
                target.data.describeMappings().forEach(line -> info.log(target.device, "has " + line));
            }
        }
        renewRevokedDevices();
    }
}
