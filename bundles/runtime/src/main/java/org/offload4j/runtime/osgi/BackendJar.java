package org.offload4j.runtime.osgi;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.Objects;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarInputStream;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.zip.Deflater;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.Failures;
import org.offload4j.runtime.image.UserFiles;
import org.offload4j.spi.BackendActivator;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;

/**
 * A jar that has been read and found to be a backend.
 *
 * @param name the backend's name
 * @param location where it came from, which is also where the framework's own {@code update} looks
 * @param bytes its content
 */
@SuppressWarnings("ArrayRecordComponent")
record BackendJar(String name, String location, byte[] bytes) {
    /** A framework property: the names of the shipped backends, with commas. Add {@code .NAME} for one's URL. */
    private static final String SHIPPED = "offload4j.shipped";

    private static final int LARGEST = 1 << 30;
    private static final int COPY_ATTEMPTS = 3;
    private static final int TIMEOUT_MILLIS = 30_000;

    static BackendJar read(Path file) {
        return check(file.toString(), file.toUri().toString(), UserFiles.read(file, LARGEST));
    }

    static BackendJar read(String nameOrUrl, BundleContext context) {
        String location = Objects.requireNonNullElse(context.getProperty(SHIPPED + "." + nameOrUrl), nameOrUrl);
        if (!location.matches("[A-Za-z][A-Za-z0-9+.-]*:.+")) {
            throw new OffloadException(
                    ErrorCode.NOT_FOUND,
                    nameOrUrl + " is neither a URL nor a shipped backend; shipped: "
                            + Objects.requireNonNullElse(context.getProperty(SHIPPED), "none")
                            + (nameOrUrl.endsWith(".jar") ? "; pass a file as a Path" : ""));
        }
        try {
            URLConnection connection = URI.create(location).toURL().openConnection();
            connection.setConnectTimeout(TIMEOUT_MILLIS);
            connection.setReadTimeout(TIMEOUT_MILLIS);
            connection.setUseCaches(false);
            try (InputStream in = connection.getInputStream()) {
                return check(nameOrUrl, location, in.readNBytes(LARGEST));
            }
        } catch (IOException | IllegalArgumentException e) {
            throw new OffloadException(ErrorCode.IO, "cannot read " + nameOrUrl + ": " + e, e);
        }
    }

    /** Copies the code that a bundle is running, even if its file has since changed or gone. */
    static BackendJar copyOf(String name, String location, Bundle bundle) {
        long version = bundle.getLastModified();
        for (int attempt = 1; ; attempt++) {
            try {
                byte[] bytes = entriesOf(bundle);
                if (bundle.getLastModified() == version) {
                    return new BackendJar(name, location, bytes);
                }
            } catch (IOException e) {
                // Felix closes a bundle's file under its readers, even just after a change. A real fault persists.
                if (bundle.getLastModified() == version && bundle.getState() != Bundle.UNINSTALLED) {
                    if (attempt < COPY_ATTEMPTS) {
                        continue;
                    }
                    throw new OffloadException(ErrorCode.IO, "cannot keep a copy of its code: " + e, e);
                }
            } catch (RuntimeException ignored) {
                // Felix throws in many ways for a bundle that is being replaced.
            }
            throw new OffloadException(ErrorCode.BUSY, "someone else is changing its bundle");
        }
    }

    private static byte[] entriesOf(Bundle bundle) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarOutputStream jar = new JarOutputStream(bytes)) {
            jar.setLevel(Deflater.NO_COMPRESSION);
            Deque<String> paths = new ArrayDeque<>(List.of("/"));
            for (String path = paths.poll(); path != null; path = paths.poll()) {
                if (path.endsWith("/")) {
                    Enumeration<String> entries = bundle.getEntryPaths(path);
                    paths.addAll(entries == null ? List.of() : Collections.list(entries));
                } else {
                    jar.putNextEntry(new JarEntry(path));
                    try (InputStream in = bundle.getEntry(path).openStream()) {
                        in.transferTo(jar);
                    }
                }
            }
        }
        return bytes.toByteArray();
    }

    private static BackendJar check(String shown, String location, byte[] bytes) {
        String problem;
        try (JarInputStream jar = new JarInputStream(new ByteArrayInputStream(bytes), false)) {
            Manifest manifest = jar.getManifest();
            // Reading every entry finds a truncated jar, and a manifest that a tool did not put first.
            for (JarEntry entry = jar.getNextJarEntry(); entry != null; entry = jar.getNextJarEntry()) {
                if (entry.getName().equals(JarFile.MANIFEST_NAME)) {
                    manifest = new Manifest(jar);
                }
            }
            String name = manifest == null ? null : manifest.getMainAttributes().getValue(BackendActivator.NAME_HEADER);
            if (name != null) {
                return new BackendJar(name, location, bytes);
            }
            problem = manifest == null
                    ? "it is not a jar with a manifest"
                    : "its manifest has no " + BackendActivator.NAME_HEADER + " header";
        } catch (IOException | IllegalArgumentException e) {
            problem = "it is truncated or damaged (" + Failures.describe(e) + ")";
        }
        throw new OffloadException(ErrorCode.INVALID_ARGUMENT, shown + " is not a backend: " + problem);
    }
}
