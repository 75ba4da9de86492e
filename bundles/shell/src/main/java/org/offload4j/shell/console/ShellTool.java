package org.offload4j.shell.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.spi.ToolProvider;
import org.apache.felix.service.command.CommandProcessor;
import org.offload4j.shell.commands.RuntimeAccess;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;

/** The service that the launcher hands the command line to. */
public final class ShellTool implements ToolProvider {
    private final BundleContext context;
    private final RuntimeAccess runtime;
    private final CommandProcessor processor;
    private final Set<Invocation> running = ConcurrentHashMap.newKeySet();

    /** Gogo's runtime must have started. */
    public ShellTool(BundleContext context, RuntimeAccess runtime) {
        this.context = context;
        this.runtime = runtime;
        ServiceReference<CommandProcessor> reference = context.getServiceReference(CommandProcessor.class);
        if (reference == null) {
            throw new IllegalStateException("the shell needs Gogo's runtime, which has not started");
        }
        processor = context.getService(reference);
        GogoCommands.register(context, processor);
    }

    @Override
    public String name() {
        return "shell";
    }

    /** The streams must not be the {@code System.out} and {@code err} that Gogo installs, which lead back to them. */
    @Override
    public int run(PrintStream out, PrintStream err, String... words) {
        return run(new Caller(Path.of(""), System.in, out, err), words.length == 0 ? List.of("shell") : List.of(words));
    }

    /** For a caller in another process, which has no input to give. */
    public int runFor(Path folder, PrintStream out, PrintStream err, List<String> words) {
        if (words.isEmpty() || words.getFirst().equals("shell")) {
            err.println("offload: usage: offload --attach SOCKET COMMAND [ARG...], or -c 'COMMANDS', or script FILE");
            return 1;
        }
        return run(new Caller(folder, InputStream.nullInputStream(), out, err), words);
    }

    private int run(Caller caller, List<String> words) {
        Invocation invocation = new Invocation(context, runtime, processor, caller);
        running.add(invocation);
        try {
            return invocation.run(words);
        } finally {
            running.remove(invocation);
        }
    }

    /** Gogo writes bytes, so the writers get their text at the end. */
    @Override
    public int run(PrintWriter out, PrintWriter err, String... words) {
        ByteArrayOutputStream outBytes = new ByteArrayOutputStream();
        ByteArrayOutputStream errBytes = new ByteArrayOutputStream();
        int status = run(new PrintStream(outBytes, true, UTF_8), new PrintStream(errBytes, true, UTF_8), words);
        out.append(outBytes.toString(UTF_8)).flush();
        err.append(errBytes.toString(UTF_8)).flush();
        return status;
    }

    /** Makes every {@code run} return. */
    public void stop() {
        running.forEach(Invocation::end);
    }
}
