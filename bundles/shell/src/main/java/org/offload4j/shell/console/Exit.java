package org.offload4j.shell.console;

/** Carries the status of the {@code exit} command out through Gogo. */
final class Exit extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    Exit(int status) {
        super("exit", null, false, false);
        this.status = status;
    }
}
