package org.offload4j.runtime.image;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.offload4j.Parameter;
import org.offload4j.ScalarType;
import org.offload4j.spi.ArgumentLayout;

/** The parameters of a GPU's entry, as far as its metadata tells. */
final class EntryParameters {
    private static final int MOST = 255;

    private final List<Parameter> parameters = new ArrayList<>();
    private ArgumentLayout layout = ArgumentLayout.UNKNOWN;
    private Optional<String> obstacle = Optional.empty();

    void layOut(ArgumentLayout known) {
        layout = known;
    }

    /** Whether the kernel can be launched, as far as has been seen. */
    boolean isUsable() {
        return obstacle.isEmpty();
    }

    void pointer(boolean readOnly) {
        add("", ScalarType.OPAQUE, true, readOnly);
    }

    void scalar(ScalarType type) {
        add("", type, false, false);
    }

    void untyped(long bytes) {
        Stream.of(ScalarType.BITS8, ScalarType.BITS16, ScalarType.BITS32, ScalarType.BITS64)
                .filter(type -> type.byteSize() == bytes)
                .findFirst()
                .ifPresentOrElse(this::scalar, () -> structure(bytes));
    }

    /** A vector is one too, since no image tells them apart. */
    void structure(long bytes) {
        if (bytes < 1 || bytes > ArgumentLayout.LARGEST) {
            unsupported("a structure of %d bytes, not 1 to %d".formatted(bytes, ArgumentLayout.LARGEST));
        } else {
            add("[" + bytes + "]", ScalarType.OPAQUE, false, false);
            checkTotal(parameters.stream().mapToLong(Parameter::byteSize).sum());
        }
    }

    /** Only structures can make a list so long. */
    void checkTotal(long bytes) {
        if (bytes > ArgumentLayout.LARGEST
                && parameters.stream().anyMatch(parameter -> parameter.form() == Parameter.Form.AGGREGATE)) {
            obstacle =
                    obstacle.or(() -> Optional.of("its arguments have more than " + ArgumentLayout.LARGEST + " bytes"));
        }
    }

    void unsupported(String what) {
        int number = parameters.size() + 1;
        obstacle = obstacle.or(() -> Optional.of("its parameter " + number + " is " + what));
        scalar(ScalarType.OPAQUE);
    }

    private void add(String suffix, ScalarType type, boolean pointer, boolean readOnly) {
        if (parameters.size() == MOST) {
            obstacle = Optional.of("it has more than " + MOST + " parameters");
        } else {
            parameters.add(new Parameter("p" + (parameters.size() + 1) + suffix, type, pointer, readOnly));
        }
    }

    KernelSymbol kernel(String name) {
        return new KernelSymbol(name, name, true, List.copyOf(parameters), false, obstacle, layout);
    }
}
