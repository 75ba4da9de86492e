package org.offload4j.launcher;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.PrintStream;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.List;

/** {@code offload --attach}. The shell's {@code AttachServer} describes what is sent. */
final class AttachClient {
    private AttachClient() {}

    /** Takes the socket and the command line, and returns the exit status. */
    static int run(List<String> arguments) {
        if (arguments.size() < 2) {
            System.err.println("offload: usage: offload --attach SOCKET COMMAND [ARG...]");
            return 1;
        }
        String socket = arguments.getFirst();
        try (SocketChannel connection = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            DataOutputStream out = new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(connection)));
            out.writeUTF("offload4j attach 1");
            out.writeUTF(Path.of("").toAbsolutePath().toString());
            out.writeInt(arguments.size() - 1);
            for (String word : arguments.subList(1, arguments.size())) {
                out.writeUTF(word);
            }
            out.flush();
            return relay(new DataInputStream(new BufferedInputStream(Channels.newInputStream(connection))));
        } catch (EOFException e) {
            System.err.println("offload: the process at " + socket + " hung up before the command ended");
        } catch (IOException e) {
            System.err.println("offload: cannot attach to " + socket + ": " + e.getMessage()
                    + "; a process listens if OFFLOAD_SOCKET is set when it starts");
        }
        return 1;
    }

    private static int relay(DataInputStream in) throws IOException {
        for (int stream = in.readByte(); stream != 0; stream = in.readByte()) {
            int length = in.readInt();
            if (stream < 1 || stream > 2 || length < 0) {
                throw new IOException("it is not Offload4j that answers");
            }
            PrintStream to = stream == 1 ? System.out : System.err;
            to.write(in.readNBytes(length));
            to.flush();
        }
        return in.readInt();
    }
}
