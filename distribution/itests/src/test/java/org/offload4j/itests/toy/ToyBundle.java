package org.offload4j.itests.toy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.toy.backend.Code;

/** Packs the toy backend. Its manifest lets it see nothing of the runtime or of the other backends. */
final class ToyBundle {
    private ToyBundle() {}

    /** The headers replace the usual ones, in pairs of a name and a value. */
    static Path jar(Path folder, Code code, String... headers) throws IOException {
        Manifest manifest =
                new Manifest(new ByteArrayInputStream("""
            Manifest-Version: 1.0
            Bundle-ManifestVersion: 2
            Bundle-SymbolicName: org.offload4j.toy
            Bundle-Activator: org.offload4j.itests.toy.backend.ToyActivator
            Import-Package: org.offload4j,org.offload4j.spi;version="[1.1,2)",org.osgi.framework
            Service-Component: manager.xml
            Offload4j-Backend: toy
            Toy-Format: toy-1
            Toy-Rank: 7
            Toy-Code: %s
            """.formatted(code).getBytes(UTF_8)));
        for (int i = 0; i < headers.length; i += 2) {
            manifest.getMainAttributes().putValue(headers[i], headers[i + 1]);
        }
        Path jar = Files.createTempFile(folder, "toy", ".jar");
        String classes = Code.class.getPackageName().replace('.', '/') + "/";
        try (var out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            add(out, Checkout.file("distribution/itests/target/test-classes/" + classes), classes);
            add(out, Checkout.kernel("toy"), "");
        }
        return jar;
    }

    private static void add(JarOutputStream out, Path folder, String prefix) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
            for (Path file : files) {
                out.putNextEntry(new JarEntry(prefix + file.getFileName()));
                Files.copy(file, out);
            }
        }
    }
}
