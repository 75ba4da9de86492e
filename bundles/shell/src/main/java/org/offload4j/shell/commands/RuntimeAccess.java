package org.offload4j.shell.commands;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.BackendInfo;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.shell.deploy.BundleFiles;
import org.offload4j.spi.BackendActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/** Finds the runtime afresh for each command, because its bundle may have been stopped or replaced. */
public final class RuntimeAccess {
    private final BundleContext context;

    public RuntimeAccess(BundleContext context) {
        this.context = context;
    }

    /** This bundle's instance, which the framework closes when either bundle stops. */
    Offload offload() {
        ServiceReference<Offload> reference = context.getServiceReference(Offload.class);
        Offload offload = reference == null ? null : context.getService(reference);
        if (offload == null) {
            throw new OffloadException(
                    ErrorCode.UNINITIALISED, "the runtime's bundle is not running; lb shows its id, for start");
        }
        return offload;
    }

    public List<String> shippedBackends() {
        return Stream.of(Objects.requireNonNullElse(context.getProperty("offload4j.shipped"), "")
                        .split(",", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .toList();
    }

    /** Empty if the runtime is not running. */
    public List<String> installedBackends() {
        try {
            return offload().backends().list().stream().map(BackendInfo::name).toList();
        } catch (OffloadException stopped) {
            return List.of();
        }
    }

    /** Empty if the runtime is not running. */
    public List<String> deviceIds() {
        try {
            return offload().devices().stream().map(Device::id).toList();
        } catch (OffloadException stopped) {
            return List.of();
        }
    }

    /** The file in the deploy folder that a backend was installed from, if it was. */
    Optional<Path> deployedFile(String backend) {
        String folder = context.getProperty("offload4j.deploy");
        return Stream.of(context.getBundles())
                .filter(bundle -> backend.equals(bundle.getHeaders("").get(BackendActivator.NAME_HEADER)))
                .flatMap(bundle -> BundleFiles.fileOf(bundle).stream())
                .filter(file -> folder != null
                        && file.startsWith(Path.of(folder).toAbsolutePath().normalize())
                        && Files.exists(file))
                .findFirst();
    }
}
