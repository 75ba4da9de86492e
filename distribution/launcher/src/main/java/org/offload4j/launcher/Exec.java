package org.offload4j.launcher;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.BackendInfo;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.osgi.framework.BundleContext;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;

/** The runtime inside an OpenMP program that {@code offload exec} runs. */
final class Exec {
    private Exec() {}

    /**
     * Called through JNI at the program's first need of a device. The container lasts as long as the process.
     *
     * @return what went wrong, or null
     */
    static @Nullable String start() {
        try {
            Main.deleteRefusedAotCache();
            Container container = startContainer();
            try {
                serve(container.context(), false);
            } finally {
                // No shutdown hook will run.
                container.deleteStorage();
            }
            return null;
        } catch (OffloadException e) {
            return e.getMessage();
        }
    }

    /** Goes through what a program does, for the ahead-of-time cache. */
    static void rehearse() {
        try (Container container = startContainer()) {
            serve(container.context(), true);
        }
    }

    private static Container startContainer() {
        Main.setDefaults();
        // No other backend runs OpenMP images, and looking for their drivers takes time.
        return Container.start(
                List.of("host"),
                List.of(),
                List.of(ShippedBundles.url("offload4j-openmp")),
                Map.of(),
                Container.Use.FIXED);
    }

    @SuppressWarnings("unchecked")
    private static void serve(BundleContext context, boolean rehearse) {
        Offload offload = context.getService(context.getServiceReference(Offload.class));
        if (offload.devices().stream().noneMatch(device -> device.id().equals("host:0"))) {
            // The program would silently run without a device.
            throw new OffloadException(
                    ErrorCode.UNINITIALISED, "the host backend has no device: " + whyNoHost(offload));
        }
        try {
            ServiceReference<?>[] found =
                    context.getServiceReferences(Consumer.class.getName(), "(offload4j.role=exec)");
            ((Consumer<Boolean>) context.getService(found[0])).accept(rehearse);
        } catch (InvalidSyntaxException e) {
            throw new AssertionError(e);
        }
    }

    private static String whyNoHost(Offload offload) {
        return offload.backends().list().stream()
                .filter(backend -> backend.name().equals("host"))
                .map(BackendInfo::detail)
                .findFirst()
                .orElse("it is not installed");
    }
}
