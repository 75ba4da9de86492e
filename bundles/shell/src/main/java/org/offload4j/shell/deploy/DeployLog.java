package org.offload4j.shell.deploy;

import java.io.File;
import java.util.Collections;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.apache.felix.fileinstall.ArtifactUrlTransformer;
import org.offload4j.shell.Problems;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.ServiceReference;
import org.osgi.service.log.LogEntry;
import org.osgi.service.log.LogLevel;
import org.osgi.service.log.LogListener;
import org.osgi.service.log.LogReaderService;

/** Prints each of File Install's warnings once, on one line of standard error. */
public final class DeployLog implements LogListener {
    private static final String FILE_INSTALL = "org.apache.felix.fileinstall";

    private final LogReaderService reader;

    /** File Install tries a failed start again whenever any bundle changes. */
    private final Set<String> reported = new HashSet<>();

    private long latest = -1;

    private DeployLog(LogReaderService reader) {
        this.reader = reader;
    }

    /** For a container that has File Install and the Log Service's package. Returns what ends it. */
    public static Runnable watch(BundleContext context) {
        ServiceReference<LogReaderService> reference = context.getServiceReference(LogReaderService.class);
        if (reference == null) {
            return () -> {};
        }
        DeployLog log = new DeployLog(context.getService(reference));
        log.reader.addLogListener(log);
        context.registerService(ArtifactUrlTransformer.class, new BundleCheck(context, log), null);
        return log::close;
    }

    /** Entries reach a listener late, and a short command may have ended by then. */
    private void close() {
        reader.removeLogListener(this);
        Collections.list(reader.getLog()).reversed().forEach(this::logged);
    }

    /** A file has new content, so a failure of it is news again. */
    synchronized void changed(File file) {
        reported.removeIf(message -> message.endsWith(file.getPath())
                || message.endsWith(file.toURI().toString()));
    }

    @Override
    public synchronized void logged(LogEntry entry) {
        if (entry.getSequence() <= latest
                || !LogLevel.WARN.implies(entry.getLogLevel())
                || entry.getBundle() == null
                || !FILE_INSTALL.equals(entry.getBundle().getSymbolicName())) {
            return;
        }
        latest = entry.getSequence();
        String message = entry.getMessage();
        if (message.endsWith("does not exist, please create it.") || !reported.add(message)) {
            return;
        }
        String line = message.replace("Unable to transform artifact:", "could not deploy")
                .replace("Failed to install artifact:", "could not deploy")
                .replace("Error while starting bundle:", "could not start");
        Throwable failure = entry.getException();
        // The Log Service hands out a copy, whose message begins with the name of the original's class.
        if (failure != null && String.valueOf(failure.getMessage()).startsWith(BundleException.class.getName())) {
            failure = Objects.requireNonNullElse(failure.getCause(), failure);
        }
        System.err.println("offload: " + line
                + (failure == null
                        ? ""
                        : ": " + Problems.describe(failure).replaceFirst("^([a-z]\\w*\\.)+\\w+Exception: ", "")));
    }
}
