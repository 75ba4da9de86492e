package org.offload4j;

import java.util.List;

/**
 * One image in a file.
 *
 * @param target what it is and was built for, such as {@code sm_80 PTX}
 * @param cpuFeatures what it needs of a host CPU, under the names of {@code /proc/cpuinfo}
 * @param bytes its size
 * @param usesHeap whether it allocates on the device heap
 * @param kernels its kernels, by name
 * @param globals its exported variables, by name
 */
public record ImageInfo(
        String target,
        List<String> cpuFeatures,
        long bytes,
        boolean usesHeap,
        List<KernelInfo> kernels,
        List<GlobalInfo> globals) {
    /** Copies the lists, so that the record cannot change. */
    public ImageInfo {
        cpuFeatures = List.copyOf(cpuFeatures);
        kernels = List.copyOf(kernels);
        globals = List.copyOf(globals);
    }

    /**
     * A kernel.
     *
     * @param name its name
     * @param gridKernel whether it runs once for each work-item, as all kernels from other compilers do
     * @param parameters its parameters
     */
    public record KernelInfo(String name, boolean gridKernel, List<Parameter> parameters) {
        /** Copies the list, so that the record cannot change. */
        public KernelInfo {
            parameters = List.copyOf(parameters);
        }
    }

    /**
     * An exported variable.
     *
     * @param name its name
     * @param bytes its size
     * @param readOnly whether it is a constant, as far as the image tells
     */
    public record GlobalInfo(String name, long bytes, boolean readOnly) {}
}
