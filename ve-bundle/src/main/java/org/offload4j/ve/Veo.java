package org.offload4j.ve;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.List;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.ScalarType;
import org.offload4j.spi.BackendUnavailableException;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.NativeLibrary;

/** The library. It has no call to start or stop it, and each of its functions has its own sign of failure. */
final class Veo {
    static final int VEO_COMMAND_OK = 0;
    static final int VEO_COMMAND_EXCEPTION = 1;
    static final int VEO_COMMAND_UNFINISHED = 3;
    static final int VEO_STATE_EXIT = 4;
    static final long VEO_REQUEST_ID_INVALID = -1;

    /**
     * These only store a value, so the thread need not leave Java's state for them, which would cost more than they do.
     * They are linked at their first use, so that a machine without the library starts sooner.
     */
    private static final class Setters {
        static final MethodHandle INTEGER = setter(JAVA_LONG);
        static final MethodHandle FLOAT = setter(JAVA_FLOAT);
        static final MethodHandle DOUBLE = setter(JAVA_DOUBLE);
    }

    final HostFunctions host;

    private final NativeFunction[] functions;

    Veo() throws BackendUnavailableException {
        NativeLibrary library = NativeLibrary.load(
                "ve", "libveo.so.1", List.of("/opt/nec/ve/veos/lib64"), "NEC's package veoffload-aveo");
        functions = library.functions(VeoFunction.values(), function -> function.parameters);
        host = new HostFunctions(library, bound(VeoFunction.veo_call_async_vh));
    }

    long call(VeoFunction function, long... arguments) {
        return bound(function).call(arguments);
    }

    /** Sets an argument by its exact type: the card keeps a float in other bits of its slot than an integer. */
    void set(long arguments, int index, ScalarType type, long bits) {
        MemorySegment setter = MemorySegment.ofAddress(bound(setterOf(type)).address());
        int status;
        try {
            status = switch (type) {
                case FLOAT ->
                    (int) Setters.FLOAT.invokeExact(setter, arguments, index, Float.intBitsToFloat((int) bits));
                case DOUBLE ->
                    (int) Setters.DOUBLE.invokeExact(setter, arguments, index, Double.longBitsToDouble(bits));
                default -> (int) Setters.INTEGER.invokeExact(setter, arguments, index, extended(type, bits));
            };
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
        if (status != 0) {
            throw failure("argument " + (index + 1) + " could not be set");
        }
    }

    private static VeoFunction setterOf(ScalarType type) {
        return switch (type) {
            case BOOL, UINT8, BITS8 -> VeoFunction.veo_args_set_u8;
            case INT8 -> VeoFunction.veo_args_set_i8;
            case UINT16, BITS16 -> VeoFunction.veo_args_set_u16;
            case INT16 -> VeoFunction.veo_args_set_i16;
            case UINT32, BITS32 -> VeoFunction.veo_args_set_u32;
            case INT32 -> VeoFunction.veo_args_set_i32;
            case UINT64, BITS64, OPAQUE -> VeoFunction.veo_args_set_u64;
            case INT64 -> VeoFunction.veo_args_set_i64;
            case FLOAT -> VeoFunction.veo_args_set_float;
            case DOUBLE -> VeoFunction.veo_args_set_double;
        };
    }

    /** C's callers extend an integer that is narrower than 32 bits. */
    private static long extended(ScalarType type, long bits) {
        return type == ScalarType.INT8 ? (byte) bits : type == ScalarType.INT16 ? (short) bits : bits;
    }

    static OffloadException failure(String what) {
        return new OffloadException(
                ErrorCode.BACKEND_FAILURE, what + "; libveo may have printed why on standard output");
    }

    @SuppressWarnings("EnumOrdinal")
    private NativeFunction bound(VeoFunction function) {
        return functions[function.ordinal()];
    }

    private static MethodHandle setter(MemoryLayout value) {
        return Linker.nativeLinker()
                .downcallHandle(
                        FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, value), Linker.Option.critical(false));
    }
}
