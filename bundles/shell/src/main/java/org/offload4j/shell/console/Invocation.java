package org.offload4j.shell.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.felix.gogo.jline.Shell;
import org.apache.felix.service.command.CommandProcessor;
import org.apache.felix.service.command.Function;
import org.jline.terminal.Attributes;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jspecify.annotations.Nullable;
import org.offload4j.shell.Problems;
import org.offload4j.shell.commands.RuntimeAccess;
import org.osgi.framework.BundleContext;

/** One command line. It runs on a thread of its own, so that it can be ended while it waits for input. */
final class Invocation {
    private static final int LONGEST_SCRIPT = 16 << 20;

    private final BundleContext context;
    private final RuntimeAccess runtime;
    private final CommandProcessor processor;
    private final Caller caller;
    private final CompletableFuture<Integer> status = new CompletableFuture<>();
    private volatile @Nullable Runnable restoreTerminal;

    Invocation(BundleContext context, RuntimeAccess runtime, CommandProcessor processor, Caller caller) {
        this.context = context;
        this.runtime = runtime;
        this.processor = processor;
        this.caller = caller;
    }

    /** Blocks until the command line has ended, and returns the exit status. */
    int run(List<String> words) {
        Thread.ofPlatform().daemon().name("offload4j-shell").start(() -> {
            try {
                status.complete(dispatch(words.getFirst(), words.subList(1, words.size())) ? 0 : 1);
            } catch (Exit exit) {
                status.complete(exit.status);
            } catch (IOException | RuntimeException | Error e) {
                report(Problems.describe(e));
                status.complete(1);
            }
        });
        int result = status.join();
        Runnable restore = restoreTerminal;
        if (restore != null) {
            restore.run();
        }
        return result;
    }

    /** Ends the command line early and quietly, because the shell's bundle is stopping. */
    void end() {
        status.complete(0);
    }

    private boolean dispatch(String mode, List<String> rest) throws IOException {
        return switch (mode) {
            case "shell" -> {
                expect(rest, 0, "shell");
                prompt();
                yield true;
            }
            case "-c" -> {
                expect(rest, 1, "-c 'COMMANDS'");
                yield interpreter(newSession(caller.in())).run(rest.getFirst());
            }
            case "script" -> {
                expect(rest, 1, "script FILE");
                Path file = caller.folder().resolve(rest.getFirst());
                yield interpreter(newSession(caller.in())).run(read(file), line -> file + ":" + line + ": ");
            }
            case "help" -> {
                expect(rest, 1, "help [COMMAND]");
                yield help(rest.getFirst());
            }
            default -> rest.contains("--help") ? help(mode) : call(mode, rest);
        };
    }

    private boolean call(String name, List<String> words) {
        Session session = newSession(caller.in());
        Function command = session.command(preferOurs(name, session));
        if (command == null) {
            throw Problems.invalid("unknown command " + name + "; 'offload help' lists the commands");
        }
        return interpreter(session).call(command, words);
    }

    private boolean help(String name) {
        return call("felix:help", List.of(preferOurs(name, newSession(caller.in()))));
    }

    private static String preferOurs(String name, Session session) {
        return session.command("offload:" + name) == null ? name : "offload:" + name;
    }

    @SuppressWarnings("SystemConsoleNull") // Since JDK 25 it is null again when there is no terminal.
    private void prompt() throws IOException {
        if (System.console() == null || !System.console().isTerminal()) {
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            Prompt.onPipe(in, interpreter(newSession(InputStream.nullInputStream())));
            return;
        }
        // The other providers unpack a native library into the temporary folder, or run stty.
        Terminal terminal = TerminalBuilder.builder()
                .system(true)
                .provider("ffm")
                .dumb(true)
                .build();
        Attributes original = terminal.getAttributes();
        restoreTerminal = () -> terminal.setAttributes(original);
        Session session = newSession(terminal.input());
        session.gogo().put("#" + Shell.VAR_TERMINAL, (Function) (_, _) -> terminal);
        terminal.handle(Terminal.Signal.INT, _ -> session.interrupt());
        Prompt.onTerminal(terminal, new Completions(session, runtime, context), interpreter(session));
    }

    private Session newSession(InputStream in) {
        Session session = new Session(processor, new FelixCommands(context, runtime), in, caller.out(), caller.err());
        session.gogo().currentDir(caller.folder().toAbsolutePath());
        return session;
    }

    private Interpreter interpreter(Session session) {
        return new Interpreter(session, this::report);
    }

    private void report(String message) {
        if (!status.isDone()) {
            caller.err().println("offload: " + message);
        }
    }

    private static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(LONGEST_SCRIPT + 1);
            String text = new String(bytes, UTF_8);
            if (text.indexOf('\0') >= 0) {
                throw Problems.invalid("cannot read " + file + ": it is not UTF-8 text");
            }
            if (bytes.length > LONGEST_SCRIPT) {
                throw Problems.invalid("cannot read " + file + ": it is over " + LONGEST_SCRIPT + " bytes long");
            }
            return text;
        } catch (IOException e) {
            throw Problems.io("read", file, e);
        }
    }

    private static void expect(List<String> words, int count, String usage) {
        if (words.size() != count) {
            throw Problems.invalid("usage: offload " + usage);
        }
    }
}
