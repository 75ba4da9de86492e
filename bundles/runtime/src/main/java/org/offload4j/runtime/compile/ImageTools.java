package org.offload4j.runtime.compile;

import java.io.ByteArrayOutputStream;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.offload4j.ErrorCode;
import org.offload4j.ImageInfo;
import org.offload4j.Images;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.Work;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.runtime.image.OffloadContainer;
import org.offload4j.runtime.image.UserFiles;
import org.offload4j.spi.CodeFormat;

/** Builds and examines images, with no device. */
public final class ImageTools implements Images {
    private final KernelCompiler compiler;
    private final Supplier<List<CodeFormat>> formats;

    /** The supplier gives the formats that the attached backends state at that moment. */
    public ImageTools(KernelCompiler compiler, Supplier<List<CodeFormat>> formats) {
        this.compiler = compiler;
        this.formats = formats;
    }

    @Override
    public byte[] compile(KernelSource source, List<String> targets) {
        return compile(source, targets, _ -> {});
    }

    @Override
    public byte[] compile(KernelSource given, List<String> targets, Consumer<String> warnings) {
        if (targets.isEmpty()) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "no target was given");
        }
        KernelSource source = translate(given);
        // Every name is checked before the first compiler runs.
        List<Toolchain> toolchains = targets.stream()
                .distinct()
                .flatMap(target -> toolchains(source, target).stream())
                .toList();
        Set<String> different = new LinkedHashSet<>();
        byte[] container = pack(source, toolchains, different::add);
        different.forEach(warnings);
        return container;
    }

    @Override
    public KernelSource translate(Class<?> kernels) {
        return compiler.java().translate(kernels);
    }

    @Override
    public KernelSource translate(Work.Body body) {
        return compiler.java().translate(body);
    }

    @Override
    public KernelSource translate(KernelSource source) {
        return compiler.inC(source);
    }

    /** A target that backends state gets an image in each of their formats, and none in the runtime's own. */
    private List<Toolchain> toolchains(KernelSource source, String target) {
        List<Toolchain> stated = formats.get().stream()
                .filter(format -> format.architecture().equals(target)
                        && !format.compiler().isEmpty())
                .distinct()
                .map(format -> compiler.toolchain(source, format))
                .toList();
        return stated.isEmpty() ? List.of(compiler.toolchain(source, target)) : stated;
    }

    byte[] pack(KernelSource source, List<Toolchain> toolchains, Consumer<String> warnings) {
        ByteArrayOutputStream container = new ByteArrayOutputStream();
        for (Toolchain toolchain : toolchains) {
            container.writeBytes(OffloadContainer.pack(
                    toolchain.triple(), toolchain.processor(), compiler.compile(source, toolchain, warnings)));
        }
        return container.toByteArray();
    }

    @Override
    public List<ImageInfo> inspect(Path file) {
        return ImageFile.parse(file.toString(), UserFiles.read(file, ImageFile.LARGEST)).images().stream()
                .map(Image::info)
                .toList();
    }
}
