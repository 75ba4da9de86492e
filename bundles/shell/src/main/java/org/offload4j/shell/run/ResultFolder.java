package org.offload4j.shell.run;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.offload4j.shell.Problems;

/** Where {@code --out} saves results. No file is replaced until all have been written in full. */
final class ResultFolder {
    private final Path folder;
    private final List<Result> results;

    private ResultFolder(Path folder, List<Result> results) {
        this.folder = folder;
        this.results = results;
    }

    /** Makes the folder if need be, and checks that the results can go there. */
    static ResultFolder prepare(Path folder, List<Result> results) {
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            throw Problems.invalid("cannot write to " + folder + ": it is not a folder");
        }
        ResultFolder prepared = new ResultFolder(folder, results);
        for (Result result : results) {
            if (result.name().contains("/") || Files.isDirectory(prepared.file(result))) {
                throw Problems.invalid("cannot write " + prepared.file(result) + ": it is not a file in " + folder);
            }
        }
        try {
            Files.createDirectories(folder);
            Files.delete(Files.createFile(prepared.newDraft()));
        } catch (IOException e) {
            throw Problems.io("write to", folder, e);
        }
        return prepared;
    }

    void save() {
        Map<Path, Path> drafts = new LinkedHashMap<>();
        try {
            for (Result result : results) {
                Path draft = newDraft();
                drafts.put(draft, file(result));
                try (FileChannel channel = FileChannel.open(draft, CREATE_NEW, WRITE)) {
                    result.writeNpy(channel);
                    channel.force(false);
                }
            }
            for (Map.Entry<Path, Path> draft : drafts.entrySet()) {
                Files.move(draft.getKey(), draft.getValue(), ATOMIC_MOVE);
            }
        } catch (IOException e) {
            throw Problems.io("write to", folder, e);
        } finally {
            drafts.keySet().forEach(draft -> draft.toFile().delete());
        }
    }

    private Path file(Result result) {
        return folder.resolve(result.name() + ".npy");
    }

    /** Not {@link Files#createTempFile}, whose files only their owner can read. */
    private Path newDraft() {
        return folder.resolve(".offload-" + UUID.randomUUID());
    }
}
