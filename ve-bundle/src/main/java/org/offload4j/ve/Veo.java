package org.offload4j.ve;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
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

    /** Linked at their first use, so that a machine without the library starts sooner. */
    private static final class Setters {
        static final MethodHandle FLOAT = setter(JAVA_FLOAT);
        static final MethodHandle DOUBLE = setter(JAVA_DOUBLE);
    }

    /** A host function that returns the time. It is made of the JDK's classes, so it keeps no bundle's alive. */
    final long clock;

    private final NativeFunction[] functions;

    Veo() throws BackendUnavailableException {
        NativeLibrary library = NativeLibrary.load(
                "ve", "libveo.so.1", List.of("/opt/nec/ve/veos/lib64"), "NEC's package veoffload-aveo");
        functions = library.functions(VeoFunction.values(), function -> function.parameters);
        clock = library.permanent("clock", Veo::newClock);
    }

    long call(VeoFunction function, long... arguments) {
        return bound(function).call(arguments);
    }

    /** Sets an argument by its exact type: the card keeps a float in other bits of its slot than an integer. */
    void set(long arguments, int index, ScalarType type, long bits) {
        long status = switch (type) {
            case BOOL, UINT8, BITS8 -> call(VeoFunction.veo_args_set_u8, arguments, index, bits);
            case INT8 -> call(VeoFunction.veo_args_set_i8, arguments, index, (byte) bits);
            case UINT16, BITS16 -> call(VeoFunction.veo_args_set_u16, arguments, index, bits);
            case INT16 -> call(VeoFunction.veo_args_set_i16, arguments, index, (short) bits);
            case UINT32, BITS32 -> call(VeoFunction.veo_args_set_u32, arguments, index, bits);
            case INT32 -> call(VeoFunction.veo_args_set_i32, arguments, index, bits);
            case UINT64, BITS64, OPAQUE -> call(VeoFunction.veo_args_set_u64, arguments, index, bits);
            case INT64 -> call(VeoFunction.veo_args_set_i64, arguments, index, bits);
            case FLOAT, DOUBLE -> setReal(arguments, index, type, bits);
        };
        if ((int) status != 0) {
            throw failure("argument " + (index + 1) + " could not be set");
        }
    }

    private int setReal(long arguments, int index, ScalarType type, long bits) {
        try {
            return type == ScalarType.FLOAT
                    ? (int) Setters.FLOAT.invokeExact(
                            address(VeoFunction.veo_args_set_float), arguments, index, Float.intBitsToFloat((int) bits))
                    : (int) Setters.DOUBLE.invokeExact(
                            address(VeoFunction.veo_args_set_double), arguments, index, Double.longBitsToDouble(bits));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    static OffloadException failure(String what) {
        return new OffloadException(
                ErrorCode.BACKEND_FAILURE, what + "; libveo may have printed why on standard output");
    }

    @SuppressWarnings("EnumOrdinal")
    private NativeFunction bound(VeoFunction function) {
        return functions[function.ordinal()];
    }

    private MemorySegment address(VeoFunction function) {
        return MemorySegment.ofAddress(bound(function).address());
    }

    private static MethodHandle setter(MemoryLayout value) {
        return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, value));
    }

    private static long newClock() {
        try {
            MethodHandle now = MethodHandles.publicLookup()
                    .findStatic(System.class, "nanoTime", MethodType.methodType(long.class));
            return Linker.nativeLinker()
                    .upcallStub(
                            MethodHandles.dropArguments(now, 0, long.class),
                            FunctionDescriptor.of(JAVA_LONG, JAVA_LONG),
                            Arena.global())
                    .address();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
