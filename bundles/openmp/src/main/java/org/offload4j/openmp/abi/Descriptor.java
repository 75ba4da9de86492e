package org.offload4j.openmp.abi;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** A copy of what a library registers, which stays valid when the library is unloaded. */
public sealed interface Descriptor {
    /** A library that cannot run here, and why. */
    record Refused(String reason) implements Descriptor {}

    /**
     * A library with an image for this CPU.
     *
     * @param kernels the name of each, by the host address that stands for it
     * @param unifiedMemory whether it requires {@code unified_shared_memory}
     */
    @SuppressWarnings("ArrayRecordComponent")
    record Usable(byte[] image, Map<Long, String> kernels, List<Global> globals, boolean unifiedMemory)
            implements Descriptor {}

    /**
     * A {@code declare target} variable.
     *
     * @param target if this is only the pointer through which the device reaches a variable, the host's value of it
     */
    record Global(String name, long address, long bytes, long target) {
        private static final String POINTER = "_decl_tgt_ref_ptr";

        static Global read(String name, long address, long bytes) {
            return new Global(name, address, bytes, name.endsWith(POINTER) ? Memory.word(address) : 0);
        }

        public boolean isPointer() {
            return target != 0;
        }
    }

    /** Reads a {@code __tgt_bin_desc}. */
    static Descriptor read(long descriptor) {
        int imageBytes = 32;
        Set<String> others = new TreeSet<>();
        for (int i = 0; i < Memory.integer(descriptor); i++) {
            long image = Memory.word(descriptor, 1) + (long) i * imageBytes;
            long begin = Memory.word(image, 0);
            long bytes = Memory.word(image, 1) - begin;
            String processor = processorOf(begin, bytes);
            if (processor.equals(System.getProperty("os.arch"))) {
                return readEntries(
                        Memory.word(descriptor, 2),
                        Memory.word(descriptor, 3),
                        Memory.at(begin, bytes).toArray(JAVA_BYTE));
            }
            others.add(processor);
        }
        return new Refused("its device code is for " + (others.isEmpty() ? "nothing" : String.join(" and ", others))
                + ", and only CPU images are supported; build it with -fopenmp-targets=x86_64-pc-linux-gnu");
    }

    /** CPUs have the names of {@code os.arch}. */
    private static String processorOf(long image, long bytes) {
        boolean isElf = bytes >= 64 && Memory.integer(image) == 0x464c457f;
        return switch (isElf ? Memory.integer(image + 18) & 0xffff : 0) {
            case 62 -> "amd64";
            case 183 -> "aarch64";
            case 190 -> "NVIDIA GPUs";
            case 224 -> "AMD GPUs";
            default -> "an unknown processor";
        };
    }

    private static Descriptor readEntries(long begin, long end, byte[] image) {
        int entryBytes = 56;
        int openMp = 1;
        int indirect = 0x08 | 0x20;
        int requires = 0x10;
        int unifiedSharedMemory = 8;
        Map<Long, String> kernels = new HashMap<>();
        List<Global> globals = new ArrayList<>();
        boolean unified = false;
        for (long entry = begin; entry < end; entry += entryBytes) {
            // Before version 1 an entry began with an address.
            int version = end - entry < entryBytes || Memory.word(entry) != 0 ? 0 : Memory.integer(entry + 8) & 0xffff;
            if (version != 1) {
                return new Refused("its offload entries have the unknown ABI version " + version
                        + "; only version 1, as from clang 22, is supported");
            }
            int flags = Memory.integer(entry + 12);
            long address = Memory.word(entry, 2);
            long bytes = Memory.word(entry, 4);
            if (Memory.integer(entry + 8) >>> 16 != openMp || (flags & indirect) != 0) {
                continue;
            }
            if ((flags & requires) != 0) {
                unified |= (Memory.word(entry, 5) & unifiedSharedMemory) != 0;
            } else if (bytes == 0) {
                kernels.put(address, Memory.string(Memory.word(entry, 3)));
            } else {
                globals.add(Global.read(Memory.string(Memory.word(entry, 3)), address, bytes));
            }
        }
        return new Usable(image, kernels, globals, unified);
    }
}
