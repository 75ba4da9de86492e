package org.offload4j.shell.run;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;
import java.util.List;
import java.util.stream.LongStream;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ScalarType;
import org.offload4j.shell.data.Elements;
import org.offload4j.shell.data.NpyHeader;

/** A buffer that a kernel may write. It is read in parts, so it need not fit the Java heap. */
record Result(String name, ScalarType type, List<Long> shape, DeviceQueue queue, DeviceBuffer<byte[]> bytes) {
    private static final int LONGEST_IN_FULL = 1000;
    private static final int SHOWN_AT_EACH_END = 5;
    private static final int PART_BYTES = 8 << 20;

    String text() {
        long length = bytes.length() / type.byteSize();
        if (length <= LONGEST_IN_FULL) {
            return name + " = [" + values(0, length) + "]";
        }
        return "%s = [%s, ..., %s] (abbreviated from %s values; --out DIR saves them all)"
                .formatted(
                        name,
                        values(0, SHOWN_AT_EACH_END),
                        values(length - SHOWN_AT_EACH_END, SHOWN_AT_EACH_END),
                        length);
    }

    void writeNpy(WritableByteChannel file) throws IOException {
        write(NpyHeader.of(type, shape).encode(), file);
        for (long offset = 0; offset < bytes.length(); offset += PART_BYTES) {
            write(ByteBuffer.wrap(download(offset, Math.min(PART_BYTES, bytes.length() - offset))), file);
        }
    }

    private String values(long first, long count) {
        MemorySegment data = MemorySegment.ofArray(download(first * type.byteSize(), count * type.byteSize()));
        return LongStream.range(0, count)
                .mapToObj(index -> Elements.format(type, data, index))
                .collect(joining(", "));
    }

    private byte[] download(long offset, long size) {
        try (DeviceBuffer<byte[]> part = bytes.slice(offset, size)) {
            return queue.download(part);
        }
    }

    private static void write(ByteBuffer data, WritableByteChannel file) throws IOException {
        while (data.hasRemaining()) {
            file.write(data);
        }
    }
}
