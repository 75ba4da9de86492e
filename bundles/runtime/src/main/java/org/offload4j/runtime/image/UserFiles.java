package org.offload4j.runtime.image;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Reads a file that a user named, with errors that say what is wrong with it. */
public final class UserFiles {
    private UserFiles() {}

    public static byte[] read(Path file, int largest) {
        try {
            BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
            if (!attributes.isRegularFile()) {
                throw new OffloadException(ErrorCode.INVALID_ARGUMENT, file + " is not a file");
            }
            if (attributes.size() > largest) {
                throw new OffloadException(
                        ErrorCode.INVALID_ARGUMENT, file + " is larger than the limit of " + largest + " bytes");
            }
            return Files.readAllBytes(file);
        } catch (NoSuchFileException e) {
            throw new OffloadException(ErrorCode.NOT_FOUND, "no such file: " + file, e);
        } catch (AccessDeniedException e) {
            throw new OffloadException(ErrorCode.IO, "no permission to read " + file, e);
        } catch (IOException e) {
            throw new OffloadException(ErrorCode.IO, "cannot read " + file + ": " + e.getMessage(), e);
        }
    }
}
