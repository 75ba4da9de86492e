package org.offload4j.benchmarks;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.felix.framework.FrameworkFactory;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Offload;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.launch.Framework;

/** From a new process to a kernel's result, with an ahead-of-time cache, beside a bare Felix that boots without one. */
final class ColdStarts {
    private static final double COMMAND_TARGET = 1.5;

    /** For an application, and for an OpenMP program. */
    static final double TARGET = 1.2;

    private static final String SAXPY = "distribution/examples/kernels/saxpy.c";
    private static final String RESULT = "[12.0, 24.0, 36.0]";

    private ColdStarts() {}

    static Start bareFelix() {
        List<String> bare = java(BareFelix.class, List.of(), "org.apache.felix.framework");
        return new Start(bare, bare, Integer.toString(Bundle.ACTIVE));
    }

    static List<Comparison> comparisons() {
        Start felix = bareFelix();
        Start command = new Start(
                List.of("./offload", "warm-up"),
                List.of("./offload", "run", "--device", "host", SAXPY, "saxpy", "3", "2", "1,2,3", "10,20,30"),
                "y = " + RESULT);
        Path cache = Host.folder().resolve("target/application.aot");
        List<String> training = application("-XX:AOTCacheOutput=" + cache);
        Start application = new Start(training, application("-XX:AOTCache=" + cache), RESULT);
        // As the manual advises for a short-lived application. The target is for the JVM's defaults.
        Start quick = new Start(training, application("-XX:AOTCache=" + cache, "-XX:TieredStopAtLevel=1"), RESULT);
        return List.of(
                new Comparison("cold start, offload run", command, "Felix with SCR", felix, COMMAND_TARGET),
                new Comparison("cold start, an application", application, "Felix with SCR", felix, TARGET),
                new Comparison("cold start, the same with C1 alone", quick, "Felix with SCR", felix, Double.NaN));
    }

    private static List<String> application(String... options) {
        return java(
                Application.class,
                List.of(options),
                "offload4j-launcher",
                "offload4j-api",
                "org.apache.felix.framework",
                "jline");
    }

    private static List<String> java(Class<?> main, List<String> options, String... libraries) {
        Path target = Host.folder().resolve("target");
        String classPath = Stream.concat(
                        Stream.of("offload4j-benchmarks"), Stream.of(libraries).map(name -> "lib/" + name))
                .map(name -> target.resolve(name + ".jar").toString())
                .collect(Collectors.joining(":"));
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow");
        return Stream.of(java, options, List.of("-cp", classPath, main.getName()))
                .flatMap(List::stream)
                .toList();
    }

    /** The README's example. */
    static final class Application {
        private Application() {}

        static void main() {
            try (Offload offload = Offload.open()) {
                var device = offload.device("host");
                var saxpy = device.compile(Path.of(SAXPY)).kernel("saxpy");
                DeviceQueue queue = device.newQueue();
                var y = queue.upload(new float[] {10, 20, 30});
                queue.launch(saxpy, Grid.of(3), 3, 2f, queue.upload(new float[] {1, 2, 3}), y);
                IO.println(Arrays.toString(queue.download(y)));
            }
        }
    }

    /** Starts the framework and SCR in an empty storage, with no component to manage, and prints SCR's state. */
    static final class BareFelix {
        private static final String BUNDLES =
                "file:distribution/launcher/target/classes/org/offload4j/launcher/bundles/";

        private BareFelix() {}

        static void main() throws BundleException, InterruptedException {
            Framework framework = new FrameworkFactory()
                    .newFramework(Map.of(Constants.FRAMEWORK_STORAGE, "distribution/benchmarks/target/felix-cache"));
            framework.start();
            int state = 0;
            for (String name : List.of(
                    "org.osgi.util.function",
                    "org.osgi.util.promise",
                    "org.osgi.service.component",
                    "org.apache.felix.scr")) {
                // A + would make the JVM link a call site, which is no part of booting Felix.
                Bundle bundle = framework
                        .getBundleContext()
                        .installBundle(BUNDLES.concat(name).concat(".jar"));
                bundle.start();
                state = bundle.getState();
            }
            System.out.println(state);
            // So that the next start finds the storage empty, and is not charged for clearing it.
            for (Bundle bundle : framework.getBundleContext().getBundles()) {
                if (bundle != framework) {
                    bundle.uninstall();
                }
            }
            framework.stop();
            framework.waitForStop(0);
            System.exit(0);
        }
    }
}
