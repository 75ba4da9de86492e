package org.offload4j.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceInfo;
import org.offload4j.Grid;
import org.offload4j.Parameter;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.LaunchLimits;
import org.offload4j.spi.NativeWords;

/** A kernel. Its arguments are set on the kernel itself, so one thread at a time launches it, and only changes are set. */
final class OpenClKernel implements DriverKernel {
    /** As on the host: a loop is cut into a few slices for each core. */
    private static final int PARTS_PER_CORE = 32;

    /** A size of zero is an error. */
    private static final int LEAST_SHARED_BYTES = 16;

    /** That of a {@code long16}. */
    private static final int LARGEST_ALIGNMENT = 128;

    private static final long MOST_ITEMS = 0xffffffffL;
    private static final int VALUE = 0;
    private static final int GRID = 1;
    private static final int BLOCK = 4;

    final long handle;
    final KernelSignature signature;

    private final OpenCl cl;
    private final LaunchLimits limits;
    private final boolean hasSlots;
    private final Parameter.Form[] forms;

    /** For a loop kernel on a CPU, the most work-items to use; otherwise 0. */
    private final long parts;

    private final MemorySegment memory = Arena.ofAuto().allocate(JAVA_LONG, BLOCK + 3);
    private final NativeWords words = new NativeWords(memory);
    private long @Nullable [] lastArguments;
    private int lastSharedBytes;

    OpenClKernel(OpenClDevice device, long handle, KernelSignature signature, boolean needsSlots) {
        hasSlots = needsSlots && signature.sharedIndex >= 0 && !signature.isLoop();
        this.handle = handle;
        this.signature = signature;
        cl = device.cl;
        Processor processor = device.processor;
        signature.limitTo(processor.number(Cl.CL_DEVICE_MAX_PARAMETER_SIZE));
        forms = signature.passed.stream().map(Parameter::form).toArray(Parameter.Form[]::new);
        long[] sizes = cl.numbers(ClFunction.clGetDeviceInfo, processor.handle(), Cl.CL_DEVICE_MAX_WORK_ITEM_SIZES);
        LongUnaryOperator number =
                attribute -> cl.number(ClFunction.clGetKernelWorkGroupInfo, handle, processor.handle(), attribute);
        long block = Math.min(number.applyAsLong(Cl.CL_KERNEL_WORK_GROUP_SIZE), Math.min(sizes[0], sizes[1]));
        // The dynamic part starts at the next aligned place.
        long shared = signature.sharedIndex < 0 && !signature.has(Parameter.Form.LOCAL)
                ? 0
                : (processor.number(Cl.CL_DEVICE_LOCAL_MEM_SIZE) - number.applyAsLong(Cl.CL_KERNEL_LOCAL_MEM_SIZE))
                        & -128;
        // A device with little shared memory cannot have slots for its largest block.
        block = hasSlots ? Math.max(1, Math.min(block, shared / Long.BYTES)) : block;
        long[] required = cl.numbers(
                ClFunction.clGetKernelWorkGroupInfo, handle, processor.handle(), Cl.CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        limits = new LaunchLimits(
                (int) block,
                (int) sizes[2],
                MOST_ITEMS,
                MOST_ITEMS,
                MOST_ITEMS,
                Math.clamp(shared - slotBytes(block), 0, Integer.MAX_VALUE),
                required[0] == 0 ? Optional.empty() : Optional.of(Grid.of(required[0], required[1], required[2])));
        parts = signature.isLoop() && device.info().type() == DeviceInfo.Type.CPU
                ? (long) device.info().computeUnits() * PARTS_PER_CORE
                : 0;
    }

    @Override
    public LaunchLimits limits() {
        return limits;
    }

    @Override
    public boolean takesAggregates() {
        return true;
    }

    /** The block-wide operations take a word for each work-item, before the user's dynamic shared memory. */
    private int slotBytes(long items) {
        return hasSlots ? (int) (items * Long.BYTES + 127) & -128 : 0;
    }

    synchronized void enqueue(long queue, Grid grid, long[] arguments, long event) {
        int slots = slotBytes((long) grid.blockX() * grid.blockY() * grid.blockZ());
        setArguments(arguments, Math.max(LEAST_SHARED_BYTES, slots + grid.sharedBytes()));
        words.put(GRID, parts == 0 ? grid.x() : Math.min(grid.x(), parts));
        words.put(GRID + 1, grid.y());
        words.put(GRID + 2, grid.z());
        words.put(BLOCK, parts == 0 ? grid.blockX() : 1);
        words.put(BLOCK + 1, grid.blockY());
        words.put(BLOCK + 2, grid.blockZ());
        int dimensions = grid.z() > 1 ? 3 : grid.y() > 1 ? 2 : 1;
        cl.call(
                ClFunction.clEnqueueNDRangeKernel,
                queue,
                handle,
                dimensions,
                0,
                words.address(GRID),
                words.address(BLOCK),
                0,
                0,
                event);
    }

    /** A pointer is set every time: a driver may look its block up now, and another block can come to have its address. */
    private void setArguments(long[] arguments, int sharedBytes) {
        long[] before = lastArguments;
        lastArguments = null;
        for (int i = 0; i < forms.length; i++) {
            Parameter parameter = signature.passed.get(i);
            int index = signature.sharedIndex >= 0 && i >= signature.sharedIndex ? i + 1 : i;
            boolean same = before != null && before[i] == arguments[i];
            if (parameter.pointer() && !(same && arguments[i] == 0)) {
                cl.call(ClFunction.clSetKernelArgSVMPointer, handle, index, arguments[i]);
            } else if (forms[i] == Parameter.Form.AGGREGATE) {
                setAggregate(index, arguments, (int) arguments[i], parameter.byteSize());
            } else if (forms[i] == Parameter.Form.LOCAL) {
                cl.call(ClFunction.clSetKernelArg, handle, index, arguments[i], 0);
            } else if (!same) {
                words.put(VALUE, arguments[i]);
                cl.call(
                        ClFunction.clSetKernelArg,
                        handle,
                        index,
                        parameter.type().byteSize(),
                        words.address(VALUE));
            }
        }
        if (signature.sharedIndex >= 0 && (before == null || sharedBytes != lastSharedBytes)) {
            cl.call(ClFunction.clSetKernelArg, handle, signature.sharedIndex, sharedBytes, 0);
        }
        lastSharedBytes = sharedBytes;
        lastArguments = arguments;
    }

    private void setAggregate(int index, long[] arguments, int firstWord, int bytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(bytes, LARGEST_ALIGNMENT);
            MemorySegment.copy(MemorySegment.ofArray(arguments), (long) firstWord * Long.BYTES, value, 0, bytes);
            cl.call(ClFunction.clSetKernelArg, handle, index, bytes, value.address());
        }
    }
}
