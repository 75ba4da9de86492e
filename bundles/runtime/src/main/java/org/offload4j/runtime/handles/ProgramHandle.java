package org.offload4j.runtime.handles;

import java.util.List;
import java.util.stream.Stream;
import org.offload4j.DeviceBuffer;
import org.offload4j.Kernel;
import org.offload4j.Program;
import org.offload4j.runtime.buffer.ElementType;
import org.offload4j.runtime.compile.CompilerWarnings;
import org.offload4j.runtime.image.GlobalSymbol;
import org.offload4j.runtime.kernel.GlobalVariable;
import org.offload4j.runtime.kernel.LoadedProgram;

/** A user's program. */
final class ProgramHandle implements Program {
    private final DeviceHandle device;
    private final LoadedProgram program;
    private final List<String> warnings;

    /** The warnings are those of the runtime's own compiler. */
    ProgramHandle(DeviceHandle device, LoadedProgram program, List<String> warnings) {
        this.device = device;
        this.program = program;
        this.warnings = List.copyOf(warnings);
    }

    @Override
    public List<String> kernelNames() {
        return program.kernelNames();
    }

    @Override
    public Kernel kernel(String name) {
        return device.tracer.call(this, "kernel", name).get(() -> program.kernel(name));
    }

    @Override
    public <A> DeviceBuffer<A> global(String name, Class<A> arrayType) {
        return device.tracer.call(this, "global", name, arrayType).get(() -> {
            GlobalVariable variable = program.global(name);
            GlobalSymbol symbol = variable.symbol();
            return new BufferHandle<>(device, variable, ElementType.BYTE, 0, symbol.bytes(), symbol.readOnly())
                    .as(arrayType);
        });
    }

    @Override
    public List<String> warnings() {
        return device.tracer
                .call(this, "warnings")
                .get(() -> Stream.concat(warnings.stream(), CompilerWarnings.in(program.buildLog()).stream())
                        .toList());
    }

    @Override
    public void close() {
        device.tracer.call(this, "close").run(() -> {
            device.forget(program);
            program.close();
        });
    }

    @Override
    public String toString() {
        return program.toString();
    }
}
