package org.offload4j.spi;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/**
 * A setting that a user has made. A system property comes before the environment, and that before the configuration file.
 *
 * @param source where it was found, for messages
 * @param text its value, stripped and not empty
 */
public record Setting(String source, String text) {
    private static final String PREFIX = "offload4j.";

    /** Finds {@code offload4j.KEY}, or else the variable, or else the key or the variable in the file. */
    public static Optional<Setting> find(String key, String variable) {
        return inProcess(key, variable).or(() -> {
            Map<String, Setting> file = file().map(SettingsFile::asLastRead).orElse(Map.of());
            if (file.containsKey(key) && file.containsKey(variable)) {
                throw new OffloadException(
                        ErrorCode.INVALID_ARGUMENT,
                        file.get(key).source + " is set twice, also as " + file.get(variable).source);
            }
            return Optional.ofNullable(file.getOrDefault(key, file.get(variable)))
                    .filter(found -> !found.text.isEmpty());
        });
    }

    /** Finds the key {@code BACKEND.NAME}, whose variable is {@code OFFLOAD_BACKEND_NAME}. */
    public static Optional<Setting> ofBackend(String backend, String name) {
        return find(backend + "." + name, ("OFFLOAD_" + backend + "_" + name).toUpperCase(Locale.ROOT));
    }

    /** The setting in some text, unless that is null or blank. */
    public static Optional<Setting> of(String source, @Nullable String text) {
        return text == null || text.isBlank() ? Optional.empty() : Optional.of(new Setting(source, text.strip()));
    }

    /** Reads the file {@code OFFLOAD_CONFIG} anew, and returns all that it holds. Throws if it is unreadable. */
    public static Map<String, Setting> readFile() {
        return file().map(SettingsFile::read).orElse(Map.of());
    }

    private static Optional<String> file() {
        return inProcess("config", "OFFLOAD_CONFIG").map(Setting::text);
    }

    /** Reads the value. If the parser throws {@link IllegalArgumentException}, this throws with the setting's name. */
    public <T> T parse(Function<String, T> parser) {
        try {
            return parser.apply(text);
        } catch (IllegalArgumentException | OffloadException e) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, "bad " + source + " '" + text + "': " + e.getMessage());
        }
    }

    private static Optional<Setting> inProcess(String key, String variable) {
        return of(PREFIX + key, System.getProperty(PREFIX + key)).or(() -> of(variable, System.getenv(variable)));
    }
}
