package org.offload4j.itests.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.offload4j.itests.lifecycle.Waits.untilCollected;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.offload4j.Backends;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.KernelSource;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.itests.lifecycle.client.JavaKernelClient;
import org.osgi.framework.Bundle;

/** Nothing of a bundle stays behind: no class loader, no thread and no mapped image. */
class UnloadingIT extends LifecycleFixture {
    @Test
    void staleHandlesDoNotKeepABackendsClassLoaderAlive() throws Exception {
        var testLoader = Bundles.loaderOf(bundles.backend());
        var hostLoader = Bundles.loaderOf(bundles.named("org.offload4j.host"));
        List<Workload> work = new ArrayList<>(loadTestBackend());
        work.add(load("host"));
        Event event = work.getFirst().queue.mark();

        bundles.updateBackendTo("9.0.0");
        backends().uninstall("host");

        untilCollected("the updated backend's class loader", testLoader);
        untilCollected("the uninstalled backend's class loader", hostLoader);
        assertThat(event.isDone()).isTrue();
        work.forEach(stale -> stale.assertRevoked(ErrorCode.DEVICE_REMOVED));
    }

    @Test
    void staleHandlesGiveTypedErrorsAfterTheRuntimeIsRefreshed() throws Exception {
        Offload old = bundles.offload();
        Backends oldBackends = old.backends();
        List<Workload> work = loadTestBackend();

        bundles.runtime().update();
        bundles.refresh(bundles.runtime());

        DriverRecord.assertAllGivenBack();
        work.forEach(stale -> stale.assertRevoked(ErrorCode.UNINITIALISED));
        List<ThrowingCallable> uses =
                List.of(old::devices, old::newScope, oldBackends::list, () -> oldBackends.stop("test"));
        assertThat(uses)
                .allSatisfy(use -> assertThatThrownBy(use)
                        .isInstanceOfSatisfying(
                                OffloadException.class,
                                e -> assertThat(e.code()).isEqualTo(ErrorCode.UNINITIALISED)));
        old.close();
        Workload fresh = load("test");
        assertThatThrownBy(() -> fresh.queue.download(work.getFirst().values)).isInstanceOf(OffloadException.class);
        fresh.assertWorks();
    }

    /** This also shows that the runtime's virtual threads, which cannot be listed, have ended. */
    @Test
    void theRuntimesClassLoaderIsCollectedWhileTheBackendsStay() throws Exception {
        var loader = Bundles.loaderOf(bundles.runtime());
        loadTestBackend();

        bundles.runtime().update();
        bundles.refresh(bundles.runtime());

        untilCollected("the runtime's class loader", loader);
    }

    @Test
    void stoppingEndsTheThreadsAndUnmapsTheImages() throws Exception {
        Set<Thread> otherThreads = threads();
        Set<String> otherImages = mappedImages();
        load("host");
        loadTestBackend();
        assertThat(threads()).anyMatch(thread -> !otherThreads.contains(thread));
        assertThat(mappedImages())
                .filteredOn(image -> !otherImages.contains(image))
                .hasSize(3);

        backends().stop("test");
        backends().stop("host");

        assertThat(otherThreads).containsAll(threads());
        assertThat(otherImages).containsAll(mappedImages());
    }

    @Test
    @SuppressWarnings("ThreadLocalUsage")
    void threadsThatAClientStartsDoNotKeepItsClassLoaderAlive() throws Exception {
        Bundle client = bundles.startClient(device -> {}, device -> {});
        var loader = Bundles.loaderOf(client);
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        InheritableThreadLocal<ClassLoader> inherited = new InheritableThreadLocal<>();
        CompletableFuture<Void> stage;
        try {
            thread.setContextClassLoader(loader.get());
            inherited.set(loader.get());
            // Starts a queue's thread, the sweeper and an event's thread, which all last as long as the hold.
            stage = load("test").leavePending(hold).toCompletionStage().toCompletableFuture();
        } finally {
            thread.setContextClassLoader(own);
            inherited.remove();
        }

        client.uninstall();
        bundles.refresh(client);

        untilCollected("the client's class loader", loader);
        assertThat(stage).isNotDone();
        hold.release();
        stage.join();
    }

    /** The device's handle is not the client's own, so its programs and cached loops outlive the client. */
    @Test
    void kernelsInJavaDoNotKeepAClientsClassLoaderAlive() throws Exception {
        Device host = bundles.offload().device("host");
        Bundle client = bundles.startJavaKernelClient();
        var loader = Bundles.loaderOf(client);
        assertThatThrownBy(() -> runKernels(client, host))
                .hasMessageContaining("need the bundle offload4j-java-kernels");
        bundles.startShipped("offload4j-java-kernels");

        assertThat(runKernels(client, host)).containsExactly(22, 24);
        client.uninstall();
        bundles.refresh(client);

        untilCollected("the client's class loader", loader);
        assertThat(host.id()).isEqualTo("host:0");
    }

    @Test
    void aSourceFromABundlesResourcesDoesNotKeepItsClassLoaderAlive() throws Exception {
        Device host = bundles.offload().device("host");
        Bundle client = bundles.startJavaKernelClient();
        var loader = Bundles.loaderOf(client);
        KernelSource source = KernelSource.resource(client.loadClass(JavaKernelClient.class.getName()), "k.c");
        Program program = host.compile(source);

        client.uninstall();
        bundles.refresh(client);

        untilCollected("the client's class loader", loader);
        assertThat(program.kernelNames()).containsExactly("beside");
        assertThat(host.compile(source).kernelNames()).containsExactly("beside");
    }

    @SuppressWarnings("unchecked")
    private static int[] runKernels(Bundle client, Device device) throws ReflectiveOperationException {
        Object kernels = client.loadClass(JavaKernelClient.class.getName())
                .getConstructor()
                .newInstance();
        return ((Function<Device, int[]>) kernels).apply(device);
    }

    private static Set<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("offload4j"))
                .collect(Collectors.toSet());
    }

    private static Set<String> mappedImages() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/maps")).stream()
                .filter(line -> line.contains("offload4j-image"))
                .map(line -> line.substring(line.indexOf('/')))
                .collect(Collectors.toSet());
    }
}
