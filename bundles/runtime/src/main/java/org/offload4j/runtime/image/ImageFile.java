package org.offload4j.runtime.image;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** The images in a file, whether it is one by itself or a container. */
public record ImageFile(String name, List<Image> images) {
    /** The size limit for a file, and for all that is unpacked from it. Real images are far smaller, and one array holds it. */
    public static final int LARGEST = 1 << 30;

    /** Reads a file, or throws with {@link ErrorCode#INVALID_IMAGE}. */
    public static ImageFile parse(String name, byte[] bytes) {
        try {
            return new ImageFile(name, new Unpacker(bytes).images());
        } catch (BadImageException e) {
            throw new OffloadException(
                    ErrorCode.INVALID_IMAGE,
                    name + " is not a usable image: " + oneLine(String.valueOf(e.getMessage())));
        }
    }

    /** Of equally good images, the first is taken. Throws with {@link ErrorCode#INVALID_IMAGE} if none fits. */
    public Image bestFor(String device, String architecture, Set<String> cpuFeatures) {
        ToIntFunction<Image> fit = image -> image.target().fit(architecture, cpuFeatures);
        return images.stream()
                .filter(image -> fit.applyAsInt(image) != Target.UNFIT)
                .reduce((best, next) -> fit.applyAsInt(next) > fit.applyAsInt(best) ? next : best)
                .map(this::withKnownTypes)
                .orElseThrow(() -> {
                    boolean lacksFeatures = images.stream()
                            .anyMatch(image -> image.target().name().equals(architecture));
                    return unfit(
                            device,
                            architecture + (lacksFeatures ? " without those features" : ""),
                            target -> describe(target, architecture, cpuFeatures));
                });
    }

    /** The first image in a backend's own format. Throws with {@link ErrorCode#INVALID_IMAGE} if there is none. */
    public Image firstFor(String device, Target.Stated target) {
        return images.stream()
                .filter(image -> image.target().equals(target))
                .findFirst()
                .orElseThrow(() -> unfit(device, target.name(), Target::name));
    }

    private OffloadException unfit(String device, String needed, Function<Target, String> description) {
        String present =
                images.stream().map(Image::target).map(description).distinct().collect(Collectors.joining(", "));
        return new OffloadException(
                ErrorCode.INVALID_IMAGE,
                "%s was built for %s, but %s needs %s".formatted(name, oneLine(present), device, needed));
    }

    /** A cubin records only the sizes of parameters, so the PTX that nvcc puts beside it supplies their types. */
    private Image withKnownTypes(Image chosen) {
        Map<String, KernelSymbol> kernels = new TreeMap<>(chosen.kernels());
        for (Image other : images) {
            if (chosen.target() instanceof Target.Nvidia
                    && other.target() instanceof Target.Nvidia nvidia
                    && nvidia.ptx()) {
                other.kernels()
                        .forEach((name, typed) -> kernels.computeIfPresent(
                                name,
                                (same, sized) -> !sized.takesContext()
                                                && sized.sizes().equals(typed.sizes())
                                                && !typed.takesContext()
                                        ? typed
                                        : sized));
            }
        }
        return new Image(chosen.target(), chosen.bytes(), kernels, chosen.globals(), chosen.marks());
    }

    private static String describe(Target target, String architecture, Set<String> cpuFeatures) {
        if (target instanceof Target.Cpu cpu && cpu.name().equals(architecture)) {
            return cpu.features().stream()
                    .filter(feature -> !cpuFeatures.contains(feature))
                    .collect(Collectors.joining(" ", cpu.name() + " with ", ""));
        }
        return target.name();
    }

    /** Shortens a message and removes its control characters, because it may quote a damaged file. */
    private static String oneLine(String message) {
        String plain = message.replaceAll("\\p{Cntrl}|\\R", "?");
        return plain.length() > 1000 ? plain.substring(0, 1000) + "..." : plain;
    }
}
