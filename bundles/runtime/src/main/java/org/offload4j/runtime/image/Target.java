package org.offload4j.runtime.image;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.offload4j.DeviceInfo;

/** What an image was built for. */
public sealed interface Target {
    int UNFIT = -1;

    String name();

    /**
     * How well the image suits a device: {@link #UNFIT}, or else the more the better.
     *
     * @param architecture as {@link DeviceInfo#architecture} has it
     * @param cpuFeatures those of this machine's CPU
     */
    int fit(String architecture, Set<String> cpuFeatures);

    /** A shared object for the host or a Vector Engine. */
    record Cpu(String name, List<String> features) implements Target {
        @Override
        public int fit(String architecture, Set<String> cpuFeatures) {
            return name.equals(architecture) && cpuFeatures.containsAll(features) ? features.size() : UNFIT;
        }
    }

    /**
     * PTX, which the driver compiles for any later GPU, or a cubin, which runs on later ones of its major version.
     *
     * @param sm ten times the major version, plus the minor
     * @param suffix {@code a} ties it to that very version, and {@code f} to its major version
     * @param ptx whether it is PTX
     */
    record Nvidia(int sm, String suffix, boolean ptx) implements Target {
        private static final int BEFORE_ANY_PTX = 1 << 16;

        @Override
        public String name() {
            return "sm_" + sm + suffix + (ptx ? " PTX" : " cubin");
        }

        @Override
        public int fit(String architecture, Set<String> cpuFeatures) {
            if (!architecture.matches("sm_\\d{2,3}")) {
                return UNFIT;
            }
            int device = Integer.parseInt(architecture.substring("sm_".length()));
            boolean runs = suffix.equals("a")
                    ? device == sm
                    : device >= sm && ((ptx && suffix.isEmpty()) || device / 10 == sm / 10);
            return runs ? (ptx ? 0 : BEFORE_ANY_PTX) + 2 * sm + suffix.length() : UNFIT;
        }
    }

    /** A code object for a processor and the features that it fixes, such as {@code gfx90a:xnack-}. */
    record Amd(String name) implements Target {
        /** The processors that each generic target covers. */
        private static final Map<String, String> GENERIC = Map.of(
                "gfx9-generic", "gfx90[02469c]",
                "gfx9-4-generic", "gfx942|gfx950",
                "gfx10-1-generic", "gfx101[0-3]",
                "gfx10-3-generic", "gfx103[0-6]",
                "gfx11-generic", "gfx11[05][0-3]",
                "gfx12-generic", "gfx120[01]");

        @Override
        public int fit(String architecture, Set<String> cpuFeatures) {
            List<String> wanted = List.of(name.split(":", -1));
            List<String> present = List.of(architecture.split(":", -1));
            if (!present.getFirst().startsWith("gfx") || !present.containsAll(wanted.subList(1, wanted.size()))) {
                return UNFIT;
            }
            if (wanted.getFirst().equals(present.getFirst())) {
                return present.size() + wanted.size();
            }
            return present.getFirst().matches(GENERIC.getOrDefault(wanted.getFirst(), "")) ? wanted.size() : UNFIT;
        }
    }

    /** Code in a format that a backend states. Only a device that states the same takes it, whatever its content. */
    record Stated(String architecture, String format) implements Target {
        /** In a container, the triple of such an image is this prefix and the format. */
        static final String TRIPLE = "offload4j-";

        public String triple() {
            return TRIPLE + format;
        }

        @Override
        public String name() {
            return architecture + " " + format;
        }

        @Override
        public int fit(String architecture, Set<String> cpuFeatures) {
            return UNFIT;
        }
    }

    /** Something that no device can load, such as bitcode or an object that is not linked. */
    record Unusable(String name) implements Target {
        @Override
        public int fit(String architecture, Set<String> cpuFeatures) {
            return UNFIT;
        }
    }
}
