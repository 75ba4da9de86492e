package org.offload4j.runtime.image;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.offload4j.ImageInfo;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;

/**
 * Code for one kind of device, with what it declares.
 *
 * @param target what it was built for
 * @param bytes what the driver is given
 * @param kernels its kernels by name
 * @param globals its exported variables by name
 * @param marks what it needs of the runtime
 */
@SuppressWarnings("ArrayRecordComponent")
public record Image(
        Target target,
        byte[] bytes,
        Map<String, KernelSymbol> kernels,
        Map<String, GlobalSymbol> globals,
        Set<Mark> marks) {
    /**
     * Something that an image needs of the runtime. The image declares it through a marker string, as device-rtl's context.h
     * describes. The compiler drops the marker if no kernel reaches the code that needs it.
     */
    public enum Mark {
        USES_HEAP,
        /** It can fault if assertions are on. */
        MAY_ASSERT,
        MAY_FAULT,
        /** It calls the malloc of NVIDIA's driver. This one is found among the imports, and has no marker. */
        VENDOR_HEAP
    }

    /** A part of a container that no device can load, which is kept to tell the user what the file holds. */
    static Image unusable(String description, Bytes bytes) {
        return new Image(new Target.Unusable(description), bytes.toArray(), Map.of(), Map.of(), Set.of());
    }

    /**
     * This image with all its kernels known. The driver is asked for them only if the runtime could not read them, as
     * with source or a backend's own format. Whatever the driver throws is passed on.
     */
    public Image withKernelsFrom(Supplier<List<BuiltKernel>> driver) {
        if (!(target instanceof Target.Stated) || !kernels.isEmpty()) {
            return this;
        }
        List<BuiltKernel> built = driver.get();
        Map<String, KernelSymbol> all = new TreeMap<>();
        built.forEach(kernel -> all.put(
                kernel.name(),
                new KernelSymbol(
                        kernel.name(),
                        kernel.symbol(),
                        kernel.kind() != BuiltKernel.Kind.LOOP,
                        kernel.parameters().stream()
                                .map(Signatures::withSourceName)
                                .toList(),
                        kernel.kind() != BuiltKernel.Kind.PLAIN,
                        kernel.obstacle(),
                        ArgumentLayout.UNKNOWN)));
        return new Image(target, bytes, all, globals, marks);
    }

    public ImageInfo info() {
        return new ImageInfo(
                target.name(),
                target instanceof Target.Cpu cpu ? cpu.features() : List.of(),
                bytes.length,
                marks.contains(Mark.USES_HEAP),
                kernels.values().stream()
                        .map(kernel ->
                                new ImageInfo.KernelInfo(kernel.name(), kernel.exactGrid(), kernel.userParameters()))
                        .toList(),
                globals.values().stream()
                        .map(global -> new ImageInfo.GlobalInfo(global.name(), global.bytes(), global.readOnly()))
                        .toList());
    }
}
