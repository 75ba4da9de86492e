package org.offload4j.runtime.compile.source;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Writes a source with its definitions and headers as one text. A header that is not found is left to the compiler. */
public final class Flattener {
    private static final Pattern ONCE = Pattern.compile("\\s*#\\s*pragma\\s+once.*");
    private static final Pattern BRANCH = Pattern.compile("\\s*#\\s*(if|endif).*");
    private static final Pattern BRANCH_END = Pattern.compile("\\s*#\\s*(else|elif|endif)\\b.*(?<!\\\\)");
    private static final Pattern LITERAL_OR_COMMENT =
            Pattern.compile("\"(?:\\\\.|[^\"\\\\])*+\"|'(?:\\\\.|[^'\\\\])*+'|//.*|/\\*");

    /** Where offload.h takes a backend's own layer. */
    private static final String LAYER_INCLUDE = "#include OFFLOAD__LAYER";

    private final SourceFiles files;
    private final NameGuards nameGuards;
    private final UnaryOperator<String> translation;
    private final StringBuilder text = new StringBuilder();
    /** Includes of these headers are skipped: they are being written now, or have #pragma once and have been written. */
    private final Set<Path> skipped = new HashSet<>();

    private final Map<Path, String> guards = new HashMap<>();
    private int branches;

    /** The translation is applied to each of the user's files, and must keep their lines. */
    public Flattener(SourceFiles files, NameGuards nameGuards, UnaryOperator<String> translation) {
        this.files = files;
        this.translation = translation;
        this.nameGuards = nameGuards;
    }

    public Flattener line(String line) {
        text.append(line).append('\n');
        return this;
    }

    /** Adds one of our headers. */
    public Flattener header(String name) {
        write(Path.of(name), DeviceHeaders.text(name).orElseThrow(), true);
        return this;
    }

    public Flattener source() {
        if (!files.layer().isEmpty()) {
            line("#define OFFLOAD__LAYER");
        }
        files.definitions()
                .forEach(definition ->
                        line(translation.apply(answerProbes(files.source().path(), definition))));
        writeUsers(files.source().path());
        return this;
    }

    @Override
    public String toString() {
        return text.toString();
    }

    private void writeUsers(Path file) {
        write(file, translation.apply(answerProbes(file, files.text(file).replaceFirst("^\uFEFF", ""))), false);
    }

    private String answerProbes(Path file, String content) {
        return HeaderProbes.mayBeIn(content)
                ? new HeaderProbes(content)
                        .answered(
                                (quoted, name) -> files.find(file, quoted, name).isPresent()
                                        || DeviceHeaders.text(name).isPresent())
                : content;
    }

    private void write(Path file, String content, boolean ours) {
        Path identity = ours ? file : SourceFiles.identity(file);
        if (!skipped.add(identity)) {
            return;
        }
        List<String> lines = content.lines().toList();
        boolean inComment = false;
        boolean once = lines.stream().anyMatch(ONCE.asMatchPredicate());
        // The preprocessor may skip an include inside an #if, so a later include needs the text again.
        boolean last = once && branches == 0;
        if (once) {
            String guard = guards.computeIfAbsent(identity, _ -> "OFFLOAD__ONCE_" + guards.size());
            line("#ifndef " + guard).line("#define " + guard);
        }
        startLine(1, file);
        for (int i = 0; i < lines.size(); i++) {
            Matcher include = SourceFiles.INCLUDE.matcher(lines.get(i));
            boolean endsInComment = endsInComment(lines.get(i), inComment);
            if (ours && lines.get(i).equals(LAYER_INCLUDE)) {
                write(Path.of("layer.h"), files.layer(), true);
                startLine(i + 2, file);
            } else if (!inComment
                    && include.matches()
                    && include(file, ours, include.group(1).equals("\""), include.group(2))) {
                startLine(i + 1, file);
                line(endsInComment ? "/*" : "");
            } else {
                boolean pragma = !inComment && ONCE.matcher(lines.get(i)).matches();
                if (!inComment && BRANCH.matcher(lines.get(i)).matches()) {
                    branches += lines.get(i).matches("\\s*#\\s*if.*") ? 1 : -1;
                }
                line(pragma ? "" : lines.get(i));
                // The #line directives in a skipped branch have no effect, so the number is set again after it.
                if (!endsInComment && BRANCH_END.matcher(lines.get(i)).matches()) {
                    startLine(i + 2, file);
                }
            }
            inComment = endsInComment;
        }
        if (once) {
            line("#endif");
        }
        if (!last) {
            skipped.remove(identity);
        }
        if (text.length() > SourceFiles.LARGEST) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED,
                    files.source().path() + " is larger than " + SourceFiles.LARGEST + " bytes with its headers");
        }
    }

    private boolean include(Path from, boolean ours, boolean quoted, String name) {
        Optional<Path> users = ours ? Optional.empty() : files.find(from, quoted, name);
        if (users.isPresent()) {
            writeUsers(users.get());
            return true;
        }
        String own = ours ? from.resolveSibling(name).normalize().toString() : name;
        Optional<String> header = ours && !quoted ? Optional.empty() : DeviceHeaders.text(own);
        header.ifPresent(content -> write(Path.of(own), nameGuards.around(own, content), true));
        return header.isPresent();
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
