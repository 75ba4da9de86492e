package org.offload4j.runtime.concurrent;

/** Starts the runtime's threads, which inherit nothing that could keep a client's class loader alive. */
public final class Daemons {
    private Daemons() {}

    public static void startVirtual(String name, Runnable task) {
        start(Thread.ofVirtual(), name, task);
    }

    public static Thread startPlatform(String name, Runnable task) {
        return start(Thread.ofPlatform().daemon(), name, task);
    }

    private static Thread start(Thread.Builder builder, String name, Runnable task) {
        Thread thread = builder.name(name).inheritInheritableThreadLocals(false).unstarted(task);
        thread.setContextClassLoader(ClassLoader.getSystemClassLoader());
        thread.start();
        return thread;
    }
}
