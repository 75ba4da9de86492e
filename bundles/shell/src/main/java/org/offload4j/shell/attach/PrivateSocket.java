package org.offload4j.shell.attach;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.ConnectException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.ThreadLocalRandom;

/** A listening Unix-domain socket that no one but its owner could ever open. */
final class PrivateSocket implements AutoCloseable {
    /** What a {@code sockaddr_un} holds, less the temporary name under which the socket is made. */
    private static final int LONGEST_FOLDER = 94;

    private static final int TYPE_BITS = 0xf000;
    private static final int SOCKET_TYPE = 0xc000;

    final ServerSocketChannel channel;

    private final Path path;
    private final Object fileKey;

    /** A socket gets its mode from the umask, so it is made in a private folder, and linked into place when it is safe. */
    PrivateSocket(Path path) throws IOException {
        this.path = path;
        Path folder = requireNonNull(path.getParent());
        if (folder.toString().getBytes(UTF_8).length > LONGEST_FOLDER
                || path.toString().getBytes(UTF_8).length > 106) {
            throw new IOException("the path is too long for a socket");
        }
        removeIfStale(path);
        Path hidden = Files.createDirectory(
                folder.resolve(".%08x".formatted(ThreadLocalRandom.current().nextInt())),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        Path draft = hidden.resolve("s");
        channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            channel.bind(UnixDomainSocketAddress.of(draft));
            Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
            fileKey = keyOf(Files.createLink(path, draft));
        } catch (IOException e) {
            channel.close();
            throw e;
        } finally {
            Files.deleteIfExists(draft);
            Files.delete(hidden);
        }
    }

    /** A process that was killed leaves its socket behind. */
    private static void removeIfStale(Path path) throws IOException {
        if (!Files.exists(path, LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        if (((int) Files.getAttribute(path, "unix:mode", LinkOption.NOFOLLOW_LINKS) & TYPE_BITS) != SOCKET_TYPE) {
            throw new IOException("something that is not a socket has that name");
        }
        try (SocketChannel _ = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
            throw new IOException("another process is listening there");
        } catch (ConnectException stale) {
            Files.delete(path);
        }
    }

    private static Object keyOf(Path file) throws IOException {
        return Files.readAttributes(file, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS)
                .fileKey();
    }

    @Override
    public void close() throws IOException {
        try (channel) {
            if (Files.exists(path) && keyOf(path).equals(fileKey)) {
                Files.delete(path);
            }
        }
    }
}
