package org.offload4j.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.spi.Setting;

/** Reads lines of {@code KEY = VALUE}. {@link java.util.Properties} would take a comment, or a mistyped line, for a value. */
final class SettingsFile {
    private static final int LARGEST = 1 << 20;
    private static final Pattern LINE = Pattern.compile("([\\w.-]+)\\s*=\\s*(\"?)(.*)\\2");

    private record Reading(String file, Map<String, Setting> settings) {}

    private static volatile Reading last = new Reading("", Map.of());

    private SettingsFile() {}

    /**
     * The settings from the latest {@link #read} of this file. A backend that starts again uses them, because a file that
     * has become invalid would fail both a reload and its rollback.
     */
    static Map<String, Setting> asLastRead(String file) {
        Reading known = last;
        return known.file().equals(file) ? known.settings() : read(file);
    }

    /** Reads the file now. A key may start with {@code offload4j.}, which is dropped. */
    static Map<String, Setting> read(String file) {
        Map<String, Setting> settings = new LinkedHashMap<>();
        List<String> lines = text(file).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i)
                    .replaceAll("[\\h\\uFEFF]", " ")
                    .replaceFirst("(^| )#.*", "")
                    .strip();
            if (line.isEmpty()) {
                continue;
            }
            String place = file + ":" + (i + 1);
            Matcher parts = LINE.matcher(line);
            if (!parts.matches()) {
                throw invalid(place + ": expected KEY = VALUE");
            }
            String name = parts.group(1);
            String key = name.replaceFirst("^offload4j[.]", "");
            if (settings.put(
                            key,
                            new Setting(name + " in " + place, parts.group(3).strip()))
                    != null) {
                throw invalid(place + ": " + key + " is set twice");
            }
        }
        last = new Reading(file, Collections.unmodifiableMap(settings));
        return last.settings();
    }

    private static String text(String file) {
        try (InputStream in = Files.newInputStream(Path.of(file))) {
            byte[] bytes = in.readNBytes(LARGEST + 1);
            String text = new String(bytes, UTF_8);
            if (bytes.length > LARGEST || text.indexOf('\0') >= 0) {
                throw invalid(file + " is not a configuration file in UTF-8");
            }
            return text;
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.IO, "cannot read the configuration file " + file + ": " + e, e);
        }
    }

    private static OffloadException invalid(String message) {
        return new OffloadException(ErrorCode.INVALID_ARGUMENT, message);
    }
}
