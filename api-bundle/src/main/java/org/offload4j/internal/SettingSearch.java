package org.offload4j.internal;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.spi.Setting;

/** Looks for settings in the system properties, the environment and the configuration file, in that order. */
public final class SettingSearch {
    private static final String PREFIX = "offload4j.";

    private SettingSearch() {}

    /** Finds {@code offload4j.KEY}, or else the variable, or else the key or the variable in the file. */
    public static Optional<Setting> find(String key, String variable) {
        return inProcess(key, variable).or(() -> inFile(key, variable));
    }

    /** The setting in some text, unless that is null or blank. */
    public static Optional<Setting> of(String source, @Nullable String text) {
        return text == null || text.isBlank() ? Optional.empty() : Optional.of(new Setting(source, text.strip()));
    }

    /** Reads the value of a setting that is on or off. Throws {@link IllegalArgumentException} for any other text. */
    public static boolean flag(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "1", "true", "on", "yes" -> true;
            case "0", "false", "off", "no" -> false;
            default -> throw new IllegalArgumentException("expected true or false, or on or off");
        };
    }

    /** Reads the file {@code OFFLOAD_CONFIG} anew, and returns all that it holds. Throws if it is unreadable. */
    public static Map<String, Setting> readFile() {
        return file().map(SettingsFile::read).orElse(Map.of());
    }

    private static Optional<Setting> inFile(String key, String variable) {
        Map<String, Setting> file = file().map(SettingsFile::asLastRead).orElse(Map.of());
        Setting byKey = file.get(key);
        Setting byVariable = file.get(variable);
        if (byKey != null && byVariable != null) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, byKey.source() + " is set twice, also as " + byVariable.source());
        }
        return Optional.ofNullable(byKey != null ? byKey : byVariable)
                .filter(found -> !found.text().isEmpty());
    }

    private static Optional<String> file() {
        return inProcess("config", "OFFLOAD_CONFIG").map(Setting::text);
    }

    private static Optional<Setting> inProcess(String key, String variable) {
        return of(PREFIX + key, System.getProperty(PREFIX + key)).or(() -> of(variable, System.getenv(variable)));
    }
}
