package org.offload4j.runtime.compile;

import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.runtime.image.OffloadContainer;
import org.offload4j.runtime.image.Target;
import org.offload4j.spi.CodeFormat;

/**
 * The code that one device takes: it turns a source or a file into the image for the device's driver. It holds only plain
 * values, and never calls the driver. Once the driver has loaded the image, call {@link Image#withKernelsFrom}.
 *
 * @param device the device's id, for messages
 * @param info the device's description
 * @param format what its backend states for its architecture. Without one, the runtime's own toolchains and readers apply.
 */
public record DeviceCode(String device, DeviceInfo info, Optional<CodeFormat> format) {
    /** Backends of the first release state no format, and ask for source by this architecture. */
    private static final CodeFormat OPENCL = new CodeFormat("opencl", "opencl-c", List.of(), "");

    public static DeviceCode of(String device, DeviceInfo info, List<CodeFormat> stated) {
        Optional<CodeFormat> format = Stream.concat(stated.stream(), Stream.of(OPENCL))
                .filter(each -> each.architecture().equals(info.architecture()))
                .findFirst();
        return new DeviceCode(device, info, format);
    }

    /** Blocks while a compiler runs, and passes on its warnings. */
    public Image compile(KernelSource source, KernelCompiler compiler, Consumer<String> warnings) {
        String file = source.path().toString();
        if (format.isEmpty()) {
            return read(file, compiler.compileFor(source, info.architecture(), warnings));
        }
        Target.Stated target = Toolchain.targetOf(format.get());
        if (takesSource()) {
            String layer = format.get().layer();
            boolean isOpenCl = layer.isEmpty() && format.get().name().equals(OPENCL.name());
            return FlatSource.of(
                    source, target, layer, isOpenCl, info.capabilities().contains(Capability.HEAP));
        }
        byte[] image = compiler.compile(source, compiler.toolchain(source, format.get()), warnings);
        return read(file, OffloadContainer.pack(target.triple(), target.architecture(), image));
    }

    /** Picks the device's image from a file's content. */
    public Image read(String file, byte[] bytes) {
        if (takesSource()) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED, device + " takes no built images such as " + file + "; compile the source");
        }
        ImageFile images = ImageFile.parse(file, bytes);
        return format.isPresent()
                ? images.firstFor(device, Toolchain.targetOf(format.get()))
                : images.bestFor(device, info.architecture(), HostCpu.FEATURES);
    }

    /**
     * Why a reload cannot give this device's programs to the driver that {@code next} describes, if it cannot. The compiler
     * and the layer may change, because the programs are not built again.
     */
    public Optional<String> mismatchWith(DeviceCode next) {
        return describe().equals(next.describe())
                ? Optional.empty()
                : Optional.of("it takes " + device + " for " + next.describe() + ", not " + describe());
    }

    private String describe() {
        return info.architecture()
                + format.map(stated -> " " + stated.name() + (takesSource() ? " source" : ""))
                        .orElse("");
    }

    private boolean takesSource() {
        return format.isPresent() && format.get().compiler().isEmpty();
    }
}
