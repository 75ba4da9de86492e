package org.offload4j.internal;

/** The setting {@code exit.teardown}, and whether the launcher's shutdown hook has begun to tear the runtime down. */
public final class ExitTeardown {
    private static volatile boolean begun;

    private ExitTeardown() {}

    /** Whether the launcher is to have a shutdown hook. Throws for a bad value. */
    public static boolean isWanted() {
        return SettingSearch.find("exit.teardown", "OFFLOAD_EXIT_TEARDOWN")
                .map(setting -> setting.parse(SettingSearch::flag))
                .orElse(true);
    }

    /** Called by the launcher's shutdown hook. */
    public static void begin() {
        begun = true;
    }

    /** What to append to the message of a call that a teardown has refused. It is empty unless the hook has run. */
    public static String hint() {
        return begun
                ? "; the JVM is exiting, and the runtime's shutdown hook has torn it down. To use a device in a"
                        + " shutdown hook of your own, set exit.teardown=off (OFFLOAD_EXIT_TEARDOWN=off)"
                : "";
    }
}
