package org.offload4j.itests.support;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** What the runtime logs until this is closed. */
public final class Logged extends Handler implements AutoCloseable {
    public final List<String> messages = new CopyOnWriteArrayList<>();

    private final Logger logger = Logger.getLogger("org.offload4j");

    public Logged() {
        logger.addHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
        messages.add(entry.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
    }
}
