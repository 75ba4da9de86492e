package org.offload4j.isolation.link;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.offload4j.ErrorCode;

/** One side's ends of the two pipes. Any thread can send, and one receives. */
@SuppressWarnings({"EnumOrdinal", "ArrayRecordComponent"
}) // Both sides have the same classes, and no message is compared.
public final class Pipe {
    public enum Kind {
        /** From the parent: a method of {@link Control}, by its place in {@link #METHODS}, and its arguments. */
        CALL,
        RESULT,
        /** An {@link ErrorCode} and a message. */
        FAILURE,
        /** The id is a queue's, whose shared memory has news. */
        WAKE,
        /** From the child: why it is ending. */
        LAST_WORDS
    }

    /** The id ties an answer to its call. */
    public record Message(Kind kind, long id, int method, byte[] body) {
        public Message(Kind kind, long id, byte[] body) {
            this(kind, id, 0, body);
        }
    }

    public static final List<Method> METHODS = Stream.of(Control.class.getMethods())
            .sorted(Comparator.comparing(Method::getName))
            .toList();

    private static final int HEADER = 24;

    private final DataInputStream in;
    private final OutputStream out;
    private final int longestBody;

    public Pipe(InputStream in, OutputStream out, int longestBody) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
        this.longestBody = longestBody;
    }

    public void send(Message message) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER)
                .putInt(message.kind().ordinal())
                .putLong(message.id())
                .putInt(message.method())
                .putInt(message.body().length);
        header.putInt(checksum(header.array()));
        synchronized (this) {
            out.write(header.array());
            out.write(message.body());
            out.flush();
        }
    }

    public void wake(long queue) throws IOException {
        send(new Message(Kind.WAKE, queue, new byte[0]));
    }

    /** Throws {@link java.io.EOFException} when the other side has gone. */
    public Message receive() throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER);
        in.readFully(header.array());
        int kind = header.getInt();
        long id = header.getLong();
        int method = header.getInt();
        int length = header.getInt();
        if (header.getInt() != checksum(header.array()) || length < 0 || length > longestBody) {
            throw new GarbageException("a message made no sense");
        }
        byte[] body = new byte[length];
        in.readFully(body);
        return new Message(Kind.values()[kind], id, method, body);
    }

    private static int checksum(byte[] header) {
        CRC32C sum = new CRC32C();
        sum.update(header, 0, HEADER - Integer.BYTES);
        return (int) sum.getValue();
    }
}
