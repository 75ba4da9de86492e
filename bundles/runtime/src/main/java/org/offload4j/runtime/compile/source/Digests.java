package org.offload4j.runtime.compile.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The hashes that make up the compile cache's keys. */
public final class Digests {
    private Digests() {}

    /** The SHA-256 of some parts, in hexadecimal. Each length is hashed too, so that (ab, c) differs from (a, bc). */
    public static String of(List<byte[]> parts) {
        MessageDigest digest = sha256();
        for (byte[] part : parts) {
            digest.update(ByteBuffer.allocate(4).putInt(part.length).array());
            digest.update(part);
        }
        return HexFormat.of().formatHex(digest.digest());
    }

    public static String ofClasses(Class<?>... classes) {
        List<byte[]> code = new ArrayList<>();
        for (Class<?> type : classes) {
            try (InputStream in = requireNonNull(type.getResourceAsStream(type.getSimpleName() + ".class"))) {
                code.add(in.readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return of(code);
    }

    public static String plain(byte[] bytes, String more) {
        MessageDigest digest = sha256();
        digest.update(bytes);
        return HexFormat.of().formatHex(digest.digest(more.getBytes(UTF_8)));
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }

    public static String of(Path file) throws IOException {
        return of(List.of(Files.readAllBytes(file)));
    }
}
