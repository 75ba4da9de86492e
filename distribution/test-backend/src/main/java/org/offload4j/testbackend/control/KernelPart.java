package org.offload4j.testbackend.control;

import java.util.List;
import org.offload4j.Parameter;

/** Checks a kernel's calls, and knows which of its arguments are addresses. */
final class KernelPart extends Part {
    final ProgramPart program;
    final List<Parameter> parameters;

    KernelPart(ProgramPart program, Object real, List<Parameter> parameters) {
        super(program.plugin, program.target, real);
        this.program = program;
        this.parameters = parameters;
    }

    @Override
    void checkAlive(String call) {
        program.checkAlive(call);
    }
}
