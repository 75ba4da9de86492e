package org.offload4j.shell.deploy;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import org.apache.felix.fileinstall.ArtifactUrlTransformer;
import org.osgi.framework.Constants;

/** Claims every deployed jar and fails for one that is no bundle, which File Install would pass over in silence. */
public final class BundleCheck implements ArtifactUrlTransformer {
    private final DeployLog log;

    public BundleCheck(DeployLog log) {
        this.log = log;
    }

    @Override
    public boolean canHandle(File file) {
        return file.getName().endsWith(".jar");
    }

    @Override
    public URL transform(URL url) throws IOException, URISyntaxException {
        File file = new File(url.toURI());
        log.changed(file);
        Manifest manifest;
        try (JarFile jar = new JarFile(file)) {
            manifest = jar.getManifest();
        } catch (IOException e) {
            throw new IOException("it cannot be read as a jar (" + e.getMessage() + ")", e);
        }
        if (manifest == null || manifest.getMainAttributes().getValue(Constants.BUNDLE_SYMBOLICNAME) == null) {
            throw new IOException("it is not a bundle: it has no " + Constants.BUNDLE_SYMBOLICNAME + " header");
        }
        return url;
    }
}
