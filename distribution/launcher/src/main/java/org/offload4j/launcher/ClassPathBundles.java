package org.offload4j.launcher;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.connect.ConnectContent;
import org.osgi.framework.connect.ConnectModule;
import org.osgi.framework.connect.ModuleConnector;

/**
 * Gives the framework the shipped bundles that are also on the class path, through OSGi Connect. They have their usual
 * lifecycle, but their classes belong to the application's class loader. The JVM's ahead-of-time cache links and
 * profiles only such classes. They can never be unloaded, so this suits only a container that lasts as long as its process.
 */
final class ClassPathBundles implements ModuleConnector {
    /** By the location of the shipped bundle. */
    private final Map<String, File> jars;

    private ClassPathBundles(Map<String, File> jars) {
        this.jars = jars;
    }

    /**
     * Null if one of the runtime's jars is missing, since the others could not see its classes. Also null if any jar differs from
     * the launcher's own copy, so that every command runs the same code.
     */
    static @Nullable ClassPathBundles ifIntact() {
        Map<String, File> jars = new HashMap<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            File jar = new File(entry);
            URL shipped = jar.isFile() ? ShippedBundles.findJar(jar.getName()) : null;
            if (shipped != null) {
                if (!isCopy(jar, shipped)) {
                    return null;
                }
                jars.put(shipped.toString(), jar);
            }
        }
        return ShippedBundles.RUNTIME.stream()
                        .allMatch(name ->
                                jars.containsKey(ShippedBundles.url(name).toString()))
                ? new ClassPathBundles(jars)
                : null;
    }

    private static boolean isCopy(File jar, URL shipped) {
        try (InputStream in = shipped.openStream()) {
            byte[] copy = Files.readAllBytes(jar.toPath());
            byte[] original = new byte[copy.length];
            return in.readNBytes(original, 0, original.length) == copy.length
                    && in.read() < 0
                    && Arrays.equals(copy, original);
        } catch (IOException e) {
            return false;
        }
    }

    /** Whether the bundle with a location is on the class path. */
    boolean has(String location) {
        return jars.containsKey(location);
    }

    @Override
    public Optional<ConnectModule> connect(String location) {
        return Optional.ofNullable(jars.get(location)).map(jar -> () -> new Content(jar));
    }

    @Override
    public void initialize(File storage, Map<String, String> configuration) {}

    @Override
    public Optional<BundleActivator> newBundleActivator() {
        return Optional.empty();
    }

    private static final class Content implements ConnectContent {
        private final JarFile jar;

        Content(File file) throws IOException {
            jar = new JarFile(file, false);
        }

        @Override
        public Optional<ClassLoader> getClassLoader() {
            return Optional.of(ClassLoader.getSystemClassLoader());
        }

        /** The framework then reads the manifest itself. */
        @Override
        public Optional<Map<String, String>> getHeaders() {
            return Optional.empty();
        }

        @Override
        public Iterable<String> getEntries() {
            return jar.stream().map(ZipEntry::getName).toList();
        }

        @Override
        public Optional<ConnectEntry> getEntry(String path) {
            return Optional.ofNullable(jar.getEntry(path)).map(entry -> new Entry(jar, entry));
        }

        @Override
        public void open() {}

        @Override
        public void close() throws IOException {
            jar.close();
        }
    }

    private record Entry(JarFile jar, ZipEntry entry) implements ConnectContent.ConnectEntry {
        @Override
        public String getName() {
            return entry.getName();
        }

        @Override
        public long getContentLength() {
            return entry.getSize();
        }

        /** An entry's own time would load the time zones, and the build gives all of them the same. */
        @Override
        public long getLastModified() {
            return 0;
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return jar.getInputStream(entry);
        }
    }
}
