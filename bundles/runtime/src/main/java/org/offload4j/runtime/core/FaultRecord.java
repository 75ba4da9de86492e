package org.offload4j.runtime.core;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** Reads the {@code struct offload__fault} of device-rtl's context.h. */
final class FaultRecord {
    static final int BYTES = 512;

    private static final int FILE = 24;
    private static final int TEXT = 256;
    private static final int ASSERTION_FAILED = 1;
    private static final int HEAP_EXHAUSTED = 2;
    private static final int BAD_FREE = 3;
    private static final int FRAME_TOO_LARGE = 4;

    private FaultRecord() {}

    /** What went wrong, if it was this launch that wrote the record. */
    static Optional<String> read(MemorySegment record, long launchId, long heapBytes) {
        if (record.getAtIndex(JAVA_LONG, 0) != launchId) {
            return Optional.empty();
        }
        String number = Long.toUnsignedString(record.getAtIndex(JAVA_LONG, 2));
        String text = text(record, TEXT, BYTES);
        return Optional.of(
                switch ((int) record.getAtIndex(JAVA_LONG, 1)) {
                    case ASSERTION_FAILED ->
                        "the assertion " + text + " failed at " + text(record, FILE, TEXT) + ":" + number;
                    case HEAP_EXHAUSTED ->
                        "the device heap is exhausted: " + number + " bytes were asked of a heap of " + heapBytes
                                + "; LIBOMPTARGET_HEAP_SIZE or Device.resetHeap sets its size";
                    case BAD_FREE ->
                        "a double free, or a free of what the heap did not give, at 0x"
                                + Long.toHexString(record.getAtIndex(JAVA_LONG, 2));
                    case FRAME_TOO_LARGE ->
                        "a work-item that meets a barrier can have " + number + " bytes of local variables";
                    default -> text;
                });
    }

    private static String text(MemorySegment record, int start, int end) {
        String all = new String(record.asSlice(start, end - start).toArray(JAVA_BYTE), UTF_8);
        return all.substring(0, (all + "\0").indexOf('\0'));
    }
}
