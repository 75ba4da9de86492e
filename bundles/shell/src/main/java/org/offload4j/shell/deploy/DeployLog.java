package org.offload4j.shell.deploy;

import java.io.File;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.offload4j.shell.Problems;
import org.osgi.framework.BundleException;

/** Prints each of File Install's warnings once, on one line of standard error. */
public final class DeployLog extends Handler {
    private final Logger logger = Logger.getLogger("fileinstall");

    /** File Install tries a failed start again whenever any bundle changes. */
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    public void attach() {
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
    }

    public void detach() {
        logger.removeHandler(this);
    }

    /** A file has new content, so a failure of it is news again. */
    void changed(File file) {
        reported.removeIf(message -> message.endsWith(file.getPath())
                || message.endsWith(file.toURI().toString()));
    }

    @Override
    public void publish(LogRecord entry) {
        String message = entry.getMessage();
        if (message.endsWith("does not exist, please create it.") || !reported.add(message)) {
            return;
        }
        String line = message.replace("Unable to transform artifact:", "could not deploy")
                .replace("Failed to install artifact:", "could not deploy")
                .replace("Error while starting bundle:", "could not start");
        Throwable failure = entry.getThrown();
        if (failure instanceof BundleException) {
            failure = Objects.requireNonNullElse(failure.getCause(), failure);
        }
        System.err.println("offload: " + line + (failure == null ? "" : ": " + Problems.describe(failure)));
    }

    @Override
    public void flush() {}

    @Override
    public void close() {}
}
