package org.offload4j.openmp.data;

import java.lang.System.Logger.Level;
import org.offload4j.Device;
import org.offload4j.internal.SettingSearch;

/** Logs what the bits of {@code LIBOMPTARGET_INFO} ask for. They mean what they do in LLVM. */
public final class InfoLog {
    public static final int KERNEL_ARGUMENTS = 0x01;
    static final int MAPPING_EXISTS = 0x02;
    public static final int TABLE_ON_FAILURE = 0x04;
    static final int MAPPING_CHANGES = 0x08;
    public static final int LAUNCHES = 0x10;
    static final int TRANSFERS = 0x20;
    static final int ABSENT_DATA = 0x40;

    private volatile int flags = SettingSearch.find("openmp.info", "LIBOMPTARGET_INFO")
            .map(setting -> setting.parse(InfoLog::parse))
            .orElse(0);

    private static int parse(String text) {
        try {
            return Long.decode(text).intValue();
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("expected a number, such as 0x28 or -1", e);
        }
    }

    public void set(int newFlags) {
        flags = newFlags;
    }

    public boolean shows(int flag) {
        return (flags & flag) != 0;
    }

    public void log(Device device, String message) {
        log(Level.INFO, device.id() + ": " + message);
    }

    /** The logger is found late, because starting the logging system takes a program's time. */
    public static void log(Level level, String message) {
        System.getLogger("org.offload4j").log(level, message);
    }
}
