package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.Target;
import org.offload4j.runtime.image.UserFiles;

/**
 * A source with its headers and definitions written into it, for an OpenCL driver to build. Drivers differ in how they
 * take folders, and some cache by the main file alone. A header that is not found is left to the driver.
 */
public final class FlatSource {
    /** The architecture of a device that takes this in place of an image. */
    public static final String ARCHITECTURE = "opencl";

    private static final int LARGEST = 64 << 20;
    private static final Pattern INCLUDE = Pattern.compile("\\s*#\\s*include\\s*([<\"])([^>\"]+)[>\"].*");
    private static final Pattern ONCE = Pattern.compile("\\s*#\\s*pragma\\s+once.*");
    private static final Pattern LITERAL_OR_COMMENT =
            Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|//.*|/\\*");

    private final KernelSource source;
    private final StringBuilder text = new StringBuilder();
    private final Set<Image.Mark> marks = EnumSet.noneOf(Image.Mark.class);

    /** The headers that are being written, and those that are to be written only once. */
    private final Set<Path> barred = new HashSet<>();

    private FlatSource(KernelSource source) {
        this.source = source;
    }

    /** The image has no kernels yet: the driver will tell of them. */
    public static Image of(KernelSource source) {
        Compilation.checkFolders(source);
        FlatSource flat = new FlatSource(source);
        new TreeMap<>(source.definitions())
                .forEach((name, value) -> flat.text.append("#define " + name + " " + value + "\n"));
        flat.noteMarks(flat.text.toString());
        flat.write(source.path(), source.text().orElseGet(() -> read(source.path())), false);
        return new Image(
                new Target.Unusable(ARCHITECTURE),
                flat.text.toString().getBytes(UTF_8),
                Map.of(),
                Map.of(),
                flat.marks);
    }

    private static String read(Path file) {
        return new String(UserFiles.read(file, LARGEST), UTF_8);
    }

    private void noteMarks(String usersText) {
        if (usersText.contains("assert")) {
            marks.add(Image.Mark.MAY_ASSERT);
        }
        if (usersText.contains("OFFLOAD_ASSERTIONS")) {
            marks.add(Image.Mark.MAY_FAULT);
        }
    }

    private void write(Path file, String content, boolean ours) {
        Path identity = ours ? file : file.toAbsolutePath().normalize();
        if (!barred.add(identity)) {
            return;
        }
        if (!ours) {
            noteMarks(content);
        }
        List<String> lines = content.replaceFirst("^\uFEFF", "").lines().toList();
        boolean inComment = false;
        boolean once = false;
        startLine(1, file);
        for (int i = 0; i < lines.size(); i++) {
            Matcher include = INCLUDE.matcher(lines.get(i));
            boolean endsInComment = endsInComment(lines.get(i), inComment);
            if (!inComment
                    && include.matches()
                    && include(file, ours, include.group(1).equals("\""), include.group(2))) {
                startLine(i + 1, file);
                text.append(endsInComment ? "/*\n" : "\n");
            } else {
                boolean pragma = !inComment && ONCE.matcher(lines.get(i)).matches();
                once |= pragma;
                text.append(pragma ? "" : lines.get(i)).append('\n');
                // A branch that is left out takes its #line directives with it.
                if (!endsInComment && lines.get(i).matches("\\s*#\\s*(else|elif|endif)\\b.*(?<!\\\\)")) {
                    startLine(i + 2, file);
                }
            }
            inComment = endsInComment;
        }
        if (!once) {
            barred.remove(identity);
        }
        if (text.length() > LARGEST) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED, source.path() + " is larger than " + LARGEST + " bytes with its headers");
        }
    }

    /** Looks where a compiler would: beside the includer, then among our headers, then in the include folders. */
    private boolean include(Path from, boolean ours, boolean quoted, String name) {
        boolean isText = source.text().isPresent() && from == source.path();
        Path own = ours ? from.resolveSibling(name).normalize() : Path.of(name);
        Optional<Path> beside = Optional.of(from.resolveSibling(name))
                .filter(file -> quoted && !ours && !isText && Files.isRegularFile(file));
        Optional<String> header =
                beside.isPresent() || (ours && !quoted) ? Optional.empty() : DeviceHeaders.text(own.toString());
        Optional<Path> users = beside.or(() -> source.includeFolders().stream()
                .map(folder -> folder.resolve(name))
                .filter(file -> !ours && Files.isRegularFile(file))
                .findFirst());
        if (header.isPresent()) {
            write(own, header.get(), true);
        } else {
            users.ifPresent(file -> write(file, read(file), false));
        }
        return header.isPresent() || users.isPresent();
    }

    private static boolean endsInComment(String line, boolean startsInComment) {
        Matcher token = LITERAL_OR_COMMENT.matcher(line);
        boolean inComment = startsInComment;
        for (int at = 0; ; at = token.end()) {
            if (inComment) {
                at = line.indexOf("*/", at) + 2;
            }
            if (inComment && at == 1) {
                return true;
            } else if (!token.find(at)) {
                return false;
            }
            inComment = token.group().equals("/*");
        }
    }

    private void startLine(int number, Path file) {
        text.append("#line " + number + " \""
                + String.valueOf(file.getFileName()).replaceAll("[\\\\\"\\p{Cntrl}]", "?") + "\"\n");
    }
}
