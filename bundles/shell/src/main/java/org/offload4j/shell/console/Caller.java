package org.offload4j.shell.console;

import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;

/** Whom a command line runs for: the folder that its paths are relative to, and its streams. */
record Caller(Path folder, InputStream in, PrintStream out, PrintStream err) {}
