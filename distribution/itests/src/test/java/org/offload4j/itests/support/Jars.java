package org.offload4j.itests.support;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Makes other versions of a bundle. */
public final class Jars {
    private Jars() {}

    public static Path with(Path jar, String header, String value, Path folder) {
        try {
            Path copy = Files.copy(
                    jar, Files.createTempFile(folder, "bundle", ".jar"), StandardCopyOption.REPLACE_EXISTING);
            try (var zip = FileSystems.newFileSystem(copy)) {
                Path file = zip.getPath(JarFile.MANIFEST_NAME);
                Manifest manifest = new Manifest(new ByteArrayInputStream(Files.readAllBytes(file)));
                manifest.getMainAttributes().putValue(header, value);
                try (OutputStream out = Files.newOutputStream(file)) {
                    manifest.write(out);
                }
            }
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
