package org.offload4j.itests.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.offload4j.itests.lifecycle.Waits.until;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.jar.JarInputStream;
import org.offload4j.Device;
import org.offload4j.Offload;
import org.offload4j.itests.lifecycle.client.ClientComponent;
import org.offload4j.itests.lifecycle.client.JavaKernelClient;
import org.offload4j.itests.support.Checkout;
import org.ops4j.pax.tinybundles.TinyBundle;
import org.ops4j.pax.tinybundles.TinyBundles;
import org.ops4j.store.intern.TemporaryStore;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkEvent;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.ServiceReference;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.wiring.BundleWiring;
import org.osgi.framework.wiring.FrameworkWiring;

/** The framework's own operations, on the container's bundles. */
record Bundles(BundleContext context) {
    Bundle backend() {
        return named("org.offload4j.testbackend");
    }

    Bundle runtime() {
        return named("org.offload4j.runtime");
    }

    Bundle named(String symbolicName) {
        return Arrays.stream(context.getBundles())
                .filter(bundle -> symbolicName.equals(bundle.getSymbolicName()))
                .findFirst()
                .orElseThrow();
    }

    /** Starts one of the bundles that the launcher carries. */
    Bundle startShipped(String artifact) throws BundleException {
        Bundle bundle = context.installBundle(Checkout.shipped(artifact).toUri().toString());
        bundle.start();
        return bundle;
    }

    <T> T service(Class<T> type) {
        return context.getService(context.getServiceReference(type));
    }

    /** The service of the runtime that is running now. */
    Offload offload() {
        return service(Offload.class);
    }

    /** The ids that a look-up of {@link Device} services finds. */
    List<Object> deviceServices() throws InvalidSyntaxException {
        return context.getServiceReferences(Device.class, null).stream()
                .map(reference -> reference.getProperty(Device.ID))
                .toList();
    }

    /** The test backend's plugin service. OSGi gives a registration to its maker alone, so this asks Felix. */
    ServiceRegistration<?> pluginRegistration() throws ReflectiveOperationException {
        ServiceReference<?> reference = backend().getRegisteredServices()[0];
        Method getter = reference.getClass().getDeclaredMethod("getRegistration");
        getter.setAccessible(true);
        return (ServiceRegistration<?>) getter.invoke(reference);
    }

    void refresh(Bundle bundle) {
        CompletableFuture<FrameworkEvent> done = new CompletableFuture<>();
        context.getBundle(0).adapt(FrameworkWiring.class).refreshBundles(List.of(bundle), done::complete);
        until("the refresh has ended", done::isDone);
        assertThat(done.join().getType()).isEqualTo(FrameworkEvent.PACKAGES_REFRESHED);
    }

    void updateBackendTo(String version) throws IOException, BundleException {
        Bundle backend = backend();
        try (var jar = new JarInputStream(Files.newInputStream(Checkout.jar("distribution/test-backend")))) {
            backend.update(newJar().readIn(jar)
                    .setHeader(Constants.BUNDLE_VERSION, version)
                    .build(TinyBundles.rawBuilder()));
        }
        refresh(backend);
    }

    /** Starts a bundle whose component refers to {@code test:0}, and hands it to these two when SCR calls. */
    Bundle startClient(Consumer<Device> activate, Consumer<Device> deactivate) throws BundleException {
        context.registerService(
                Consumer.class.getName(), activate, FrameworkUtil.asDictionary(Map.of("on", "activate")));
        context.registerService(
                Consumer.class.getName(), deactivate, FrameworkUtil.asDictionary(Map.of("on", "deactivate")));
        InputStream jar = newJar().symbolicName("client")
                .setHeader(Constants.BUNDLE_MANIFESTVERSION, "2")
                .setHeader(Constants.IMPORT_PACKAGE, "org.offload4j")
                .setHeader("Service-Component", "client.xml")
                .addResource("client.xml", new ByteArrayInputStream(ClientComponent.DESCRIPTION.getBytes(UTF_8)))
                .addClass(ClientComponent.class)
                .build(TinyBundles.rawBuilder());
        Bundle client = context.installBundle("client", jar);
        client.start();
        return client;
    }

    /** Starts a bundle that holds only {@link JavaKernelClient}, and {@code k.c} with its header beside that. */
    Bundle startJavaKernelClient() throws BundleException {
        TinyBundle jar = newJar().symbolicName("java-client")
                .setHeader(Constants.BUNDLE_MANIFESTVERSION, "2")
                .setHeader(Constants.IMPORT_PACKAGE, "org.offload4j");
        for (Class<?> member : JavaKernelClient.class.getNestMembers()) {
            jar.addClass(member);
        }
        String folder = JavaKernelClient.class.getPackageName().replace('.', '/');
        Map.of("/k.c", "#include <offload.h>\n#include \"k.h\"\n", "/k.h", "OFFLOAD_KERNEL(beside) {}")
                .forEach(
                        (name, text) -> jar.addResource(folder + name, new ByteArrayInputStream(text.getBytes(UTF_8))));
        Bundle client = context.installBundle("java-client", jar.build(TinyBundles.rawBuilder()));
        client.start();
        return client;
    }

    private TinyBundle newJar() {
        return TinyBundles.bundle(new TemporaryStore(context.getDataFile("jars"), false));
    }

    static WeakReference<ClassLoader> loaderOf(Bundle bundle) {
        return new WeakReference<>(bundle.adapt(BundleWiring.class).getClassLoader());
    }
}
