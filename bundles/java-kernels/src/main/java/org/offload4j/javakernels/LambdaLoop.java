package org.offload4j.javakernels;

import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.ErrorCode;
import org.offload4j.Grid;
import org.offload4j.Kernel;
import org.offload4j.OffloadException;
import org.offload4j.Work;
import org.offload4j.internal.JavaTranslator;
import org.offload4j.javakernels.analyse.Analysis;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Effects;
import org.offload4j.javakernels.code.Statement;
import org.offload4j.javakernels.read.KernelReader;
import org.offload4j.javakernels.read.StaticField;

/** Runs a lambda's kernel over Java arrays: it copies them in, waits, and copies them back. */
final class LambdaLoop implements JavaTranslator.Loop {
    /** @param filled whether it writes the element at each index of the loop */
    private record Use(boolean read, boolean written, boolean filled) {}

    private final Kernel kernel;
    private final List<StaticField> statics;

    /** For each array among the arguments, in their order. */
    private final List<Use> uses;

    LambdaLoop(Kernel kernel, KernelReader.LambdaCode code) {
        this.kernel = kernel;
        statics = code.statics();
        List<Statement> body = code.kernel().body();
        Set<Array> read = Statement.all(body).stream()
                .flatMap(each -> Effects.read(each).stream())
                .collect(Collectors.toSet());
        Set<Array> written = Effects.writtenWithin(body);
        Set<Array> filled = Analysis.filledBy(code.kernel());
        uses = code.kernel().arrays().stream()
                .map(array -> new Use(read.contains(array), written.contains(array), filled.contains(array)))
                .toList();
    }

    @Override
    public void run(DeviceQueue queue, int n, Work.Body body) {
        Object[] arguments = argumentsOf(body, n);
        List<Copy<?>> copies = new ArrayList<>(uses.size());
        try {
            for (int i = 0, array = 0; i < arguments.length; i++) {
                if (arguments[i].getClass().isArray()) {
                    Copy<?> copy = copyOf(arguments[i], copies, queue);
                    copy.note(uses.get(array++), n);
                    arguments[i] = copy.buffer;
                }
            }
            for (Copy<?> copy : copies) {
                copy.upload(queue);
            }
            queue.run(kernel, Grid.of(Math.max(1, n)), arguments);
            for (Copy<?> copy : copies) {
                copy.download(queue);
            }
        } finally {
            for (Copy<?> copy : copies) {
                copy.buffer.close();
            }
        }
    }

    private Object[] argumentsOf(Work.Body body, int n) {
        SerializedLambda lambda = Lambdas.describe(body);
        int captured = lambda.getCapturedArgCount();
        Object[] arguments = new Object[1 + captured + statics.size()];
        arguments[0] = n;
        for (int i = 1; i < arguments.length; i++) {
            Object value = i <= captured ? lambda.getCapturedArg(i - 1) : valueOf(statics.get(i - 1 - captured), body);
            if (value == null) {
                throw new OffloadException(
                        ErrorCode.INVALID_ARGUMENT, "an array or a record that the lambda uses is null");
            }
            arguments[i] = value;
        }
        return arguments;
    }

    private static @Nullable Object valueOf(StaticField field, Work.Body body) {
        try {
            return field.in(body.getClass().getClassLoader()).get(null);
        } catch (ReflectiveOperationException e) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT,
                    "the lambda's class cannot see %s.%s; pass that array to the helper"
                            .formatted(field.owner(), field.name()),
                    e);
        }
    }

    /** An array that is captured twice has one copy. */
    private static Copy<?> copyOf(Object array, List<Copy<?>> copies, DeviceQueue queue) {
        for (Copy<?> copy : copies) {
            if (copy.array == array) {
                return copy;
            }
        }
        copies.add(new Copy<>(array, queue));
        return copies.getLast();
    }

    private static final class Copy<A> {
        final A array;
        final DeviceBuffer<A> buffer;
        private boolean in;
        private boolean out;

        @SuppressWarnings("unchecked")
        Copy(A array, DeviceQueue queue) {
            this.array = array;
            buffer = queue.device().allocate((Class<A>) array.getClass(), java.lang.reflect.Array.getLength(array));
        }

        /** The elements that the lambda leaves alone come back too, so they must go in. */
        void note(Use use, int n) {
            in |= use.read() || (use.written() && !(use.filled() && buffer.length() == n));
            out |= use.written();
        }

        void upload(DeviceQueue queue) {
            if (in) {
                queue.upload(array, buffer);
            }
        }

        void download(DeviceQueue queue) {
            if (out) {
                queue.download(buffer, array);
            }
        }
    }
}
