package org.offload4j.isolation.parent;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.offload4j.isolation.child.ChildMain;
import org.offload4j.isolation.link.Posix;
import org.osgi.framework.Bundle;
import org.osgi.framework.wiring.BundleWiring;

/** How a child is started. Its jars are files with no name, so nothing stays behind whatever ends the two processes. */
record ChildCommand(Bundle own, Bundle backend) {
    private static final List<String> OPTIONS = List.of(
            "-Xms8m",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:+DisableAttachMechanism",
            "-XX:-CreateCoredumpOnCrash",
            "-XX:+SuppressFatalErrorMessage",
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "--enable-native-access=ALL-UNNAMED");

    /** Adds each descriptor that it opens to {@code files}, which must stay open while the child runs. */
    ProcessBuilder prepare(int answers, List<Integer> files) throws IOException {
        List<String> classPath = new ArrayList<>();
        for (byte[] jar : List.of(code(), carried("offload4j-api.jar"), carried("osgi.core.jar"))) {
            files.add(Posix.newFile(jar));
            classPath.add(Posix.pathOf(files.getLast()).toString());
        }
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(OPTIONS);
        command.addAll(List.of(
                "-XX:ActiveProcessorCount=" + Runtime.getRuntime().availableProcessors(),
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-cp",
                String.join(":", classPath),
                ChildMain.class.getName(),
                Long.toString(ProcessHandle.current().pid()),
                Integer.toString(answers)));
        ProcessBuilder builder = new ProcessBuilder(command).inheritIO().redirectInput(ProcessBuilder.Redirect.PIPE);
        // They would give the child the application's agents, ports and heap.
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        return builder;
    }

    private byte[] carried(String name) throws IOException {
        try (InputStream in = own.getEntry("for-child/" + name).openStream()) {
            return in.readAllBytes();
        }
    }

    /** The classes and resources of both bundles, with those of any jar that the backend embeds. */
    private byte[] code() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream jar = new ZipOutputStream(bytes)) {
            jar.setLevel(Deflater.NO_COMPRESSION);
            copy(own, "/org", jar);
            copy(backend, "/", jar);
        }
        return bytes.toByteArray();
    }

    private static void copy(Bundle bundle, String folder, ZipOutputStream jar) throws IOException {
        BundleWiring wiring = bundle.adapt(BundleWiring.class);
        for (String name : wiring.listResources(
                folder, "*", BundleWiring.LISTRESOURCES_LOCAL | BundleWiring.LISTRESOURCES_RECURSE)) {
            if (!name.endsWith("/") && !name.matches("META-INF/[^/]*")) {
                try (InputStream in = requireNonNull(wiring.getClassLoader().getResourceAsStream(name), name)) {
                    jar.putNextEntry(new ZipEntry(name));
                    in.transferTo(jar);
                }
            }
        }
    }
}
