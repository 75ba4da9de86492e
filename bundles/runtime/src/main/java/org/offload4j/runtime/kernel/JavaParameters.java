package org.offload4j.runtime.kernel;

import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.runtime.buffer.BufferRange;
import org.offload4j.runtime.device.Errors;
import org.offload4j.runtime.image.KernelSymbol;

/** Fills in the parameters that a kernel translated from Java has after the user's. device-rtl's offload/java.h lists them. */
final class JavaParameters {
    /** Holds what java/loops.h adds up: a word for each lane of each tile, and one for each group. */
    static final int PARTIALS_BYTES = (2048 * 32 + 256) * Long.BYTES;

    /** The number of launches that one run of the kernel takes. */
    final int phases;

    /** The place of the parameter that counts the launches. */
    final int phaseIndex;

    final boolean needsPartials;
    private final KernelSymbol symbol;
    private final List<Parameter> own;

    private JavaParameters(KernelSymbol symbol, int phases) {
        this.symbol = symbol;
        this.phases = phases;
        own = symbol.userParameters();
        phaseIndex = symbol.parameters().size() - 1;
        long added = phaseIndex
                - own.size()
                - own.stream().filter(Parameter::pointer).count();
        needsPartials = added == 1;
        if (added < 0 || added > 1) {
            throw new OffloadException(
                    ErrorCode.INVALID_IMAGE, "the signature of kernel " + symbol.name() + " is damaged");
        }
    }

    static @Nullable JavaParameters of(KernelSymbol symbol) {
        return symbol.javaPhases() == 0 ? null : new JavaParameters(symbol, symbol.javaPhases());
    }

    /** Replaces each record by its components. */
    static Object[] withoutRecords(Object[] arguments) {
        for (Object argument : arguments) {
            if (argument instanceof Record) {
                List<Object> flat = new ArrayList<>();
                Stream.of(arguments).forEach(each -> flatten(each, flat));
                return flat.toArray();
            }
        }
        return arguments;
    }

    private static void flatten(Object argument, List<Object> flat) {
        if (!(argument instanceof Record)) {
            flat.add(argument);
            return;
        }
        Class<?> type = argument.getClass();
        for (RecordComponent component : type.getRecordComponents()) {
            try {
                // The field comes first, because a kernel calls any accessor of the user's own by itself.
                Field field = type.getDeclaredField(component.getName());
                flatten(
                        field.trySetAccessible()
                                ? field.get(argument)
                                : component.getAccessor().invoke(argument),
                        flat);
            } catch (ReflectiveOperationException e) {
                throw Errors.invalid(
                        "the record %s cannot be read; add 'opens %s;' to its module, or pass its components one by one"
                                .formatted(type.getSimpleName(), type.getPackageName()));
            }
        }
    }

    /** A length is counted in the parameter's own elements, so the kernel stays inside the buffer even if validation is off. */
    void putLengths(@Nullable BufferRange[] buffers, long[] values) {
        int next = own.size();
        for (int i = 0; i < buffers.length; i++) {
            BufferRange buffer = buffers[i];
            if (buffer != null) {
                long length = buffer.byteSize() / own.get(i).type().byteSize();
                if (length > Integer.MAX_VALUE) {
                    throw Errors.invalid(
                            "argument %d of %s has %d elements, which is more than a Java array can; launch on slices"
                                    .formatted(i + 1, symbol.name(), length));
                }
                values[next++] = length;
            }
        }
    }
}
