package org.offload4j.shell.console;

import java.io.BufferedReader;
import java.io.IOException;
import org.jline.reader.Completer;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal;
import org.jspecify.annotations.Nullable;

/** Reads commands and runs them until the input ends. A failure does not stop it. */
final class Prompt {
    private interface Lines {
        /** The next line, or null at the end. */
        @Nullable
        String read(String prompt) throws IOException;
    }

    private Prompt() {}

    static void onPipe(BufferedReader in, Interpreter interpreter) throws IOException {
        loop(_ -> in.readLine(), interpreter);
    }

    static void onTerminal(Terminal terminal, Completer completer, Interpreter interpreter) throws IOException {
        LineReader reader = LineReaderBuilder.builder()
                .terminal(terminal)
                .completer(completer)
                // Or else JLine would take ! and \ for itself.
                .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                .option(LineReader.Option.INSERT_TAB, false)
                .build();
        terminal.writer().println("Offload4j. Tab completes, help lists the commands, and exit or Ctrl-D leaves.");
        loop(
                prompt -> {
                    try {
                        return reader.readLine(prompt);
                    } catch (EndOfFileException e) {
                        return null;
                    }
                },
                interpreter);
    }

    private static void loop(Lines lines, Interpreter interpreter) throws IOException {
        StringBuilder text = new StringBuilder();
        while (true) {
            String line;
            try {
                line = lines.read(text.isEmpty() ? "offload> " : "> ");
            } catch (UserInterruptException e) {
                text.setLength(0);
                continue;
            }
            if (line == null) {
                interpreter.run(text.toString()); // Reports a command that was left unfinished.
                return;
            }
            text.append(line);
            if (Interpreter.isUnfinished(text.toString())) {
                text.append('\n');
            } else {
                interpreter.run(text.toString());
                text.setLength(0);
            }
        }
    }
}
