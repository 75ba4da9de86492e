package org.offload4j.ops;

import java.lang.reflect.Array;
import java.util.function.Consumer;
import org.offload4j.DeviceBuffer;
import org.offload4j.ErrorCode;
import org.offload4j.Event;
import org.offload4j.Grid;
import org.offload4j.OffloadException;

/** One call of an operation: checks of its arguments that name it, its launches and its scratch memory. */
final class Call {
    final Kernels kernels;
    private final String operation;

    Call(String operation, Kernels kernels) {
        this.operation = operation;
        this.kernels = kernels;
    }

    Element element(String name, DeviceBuffer<?> buffer) {
        checkDevice(name, buffer);
        for (Element element : Element.values()) {
            if (element.arrayType == buffer.arrayType()) {
                return element;
            }
        }
        throw wrongType(name, buffer, "int, long, float or double");
    }

    Element real(String name, DeviceBuffer<?> buffer) {
        Element element = element(name, buffer);
        if (!element.isReal()) {
            throw wrongType(name, buffer, "float or double");
        }
        return element;
    }

    void expect(String name, DeviceBuffer<?> buffer, Element element, long length) {
        expectType(name, buffer, element);
        expectLength(name, buffer, length);
    }

    void expectLength(String name, DeviceBuffer<?> buffer, long length) {
        checkDevice(name, buffer);
        if (buffer.length() != length) {
            throw invalid("%s has %d elements, but must have %d".formatted(name, buffer.length(), length));
        }
    }

    void expectRoom(String name, DeviceBuffer<?> buffer, Element element, long length) {
        expectType(name, buffer, element);
        if (buffer.length() < length) {
            throw invalid("%s has %d elements, but must have at least %d".formatted(name, buffer.length(), length));
        }
    }

    void expectMatrix(String name, DeviceBuffer<?> buffer, Element element, long rows, long columns) {
        expectType(name, buffer, element);
        if (rows < 0 || columns < 0) {
            throw invalid("%s cannot be %d by %d".formatted(name, rows, columns));
        } else if (Math.multiplyHigh(rows, columns) != 0 || rows * columns != buffer.length()) {
            throw invalid("%s has %d elements, but must be %d by %d".formatted(name, buffer.length(), rows, columns));
        }
    }

    private void expectType(String name, DeviceBuffer<?> buffer, Element element) {
        checkDevice(name, buffer);
        if (buffer.arrayType() != element.arrayType) {
            throw wrongType(name, buffer, element.toString());
        }
    }

    private void checkDevice(String name, DeviceBuffer<?> buffer) {
        if (!buffer.device().id().equals(kernels.device.id())) {
            throw invalid("%s is on %s, but the queue is on %s"
                    .formatted(name, buffer.device().id(), kernels.device.id()));
        }
    }

    void apart(String name, DeviceBuffer<?> buffer, String otherName, DeviceBuffer<?> other) {
        if (buffer.overlaps(other)) {
            throw invalid(name + " and " + otherName + " overlap");
        }
    }

    /** For two buffers of one type and length. */
    void sameOrApart(String name, DeviceBuffer<?> buffer, String otherName, DeviceBuffer<?> other) {
        if (buffer != other && buffer.overlaps(other) && !buffer.slice(0, 1).overlaps(other.slice(0, 1))) {
            throw invalid(name + " and " + otherName + " overlap, but do not start at the same element");
        }
    }

    OffloadException wrongType(String name, DeviceBuffer<?> buffer, String wanted) {
        return invalid("%s holds %s, but must hold %s"
                .formatted(name, buffer.arrayType().getComponentType(), wanted));
    }

    OffloadException invalid(String problem) {
        return new OffloadException(ErrorCode.INVALID_ARGUMENT, operation + ": " + problem);
    }

    /** It can be closed as soon as the work that uses it is queued. */
    DeviceBuffer<?> scratch(Element element, long length) {
        return kernels.device.allocate(element.arrayType, length);
    }

    Tiles tiles(long n) {
        return Tiles.of(n, kernels.onGpu);
    }

    /** Launches a team for each of some tiles. */
    Event teams(Element element, String kernel, long count, Object... arguments) {
        return blocks(element, kernel, count, kernels.onGpu ? Kernels.GPU_TEAM : 1, arguments);
    }

    Event blocks(Element element, String kernel, long count, int size, Object... arguments) {
        return kernels.queue.launch(
                kernels.get(element, kernel), Grid.of(count * size).withBlock(size), arguments);
    }

    Event loop(Element element, String kernel, long items, Object... arguments) {
        return kernels.queue.launch(kernels.get(element, kernel), Grid.of(Math.max(1, items)), arguments);
    }

    /** Gives some work a buffer for one number, and waits for that number. */
    Number download(Element element, Consumer<DeviceBuffer<?>> work) {
        try (DeviceBuffer<?> result = scratch(element, 1)) {
            work.accept(result);
            return (Number) Array.get(kernels.queue.download(result), 0);
        }
    }
}
