package org.offload4j.isolation.parent;

import java.util.List;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Parameter;
import org.offload4j.isolation.link.Control;
import org.offload4j.spi.ArgumentLayout;
import org.offload4j.spi.BuiltKernel;
import org.offload4j.spi.DriverKernel;
import org.offload4j.spi.DriverProgram;
import org.offload4j.spi.LaunchLimits;

/** A program in the child. */
record ProxyProgram(ChildProcess child, long id, String buildLog) implements DriverProgram {
    record ProxyKernel(long id, String name, LaunchLimits limits, boolean takesAggregates) implements DriverKernel {}

    @Override
    public DriverKernel kernel(String symbol, List<Parameter> parameters, ArgumentLayout layout) {
        if (symbol.startsWith("__omp_offloading_")) {
            // Its launch passes addresses of the application's own code and stack.
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED, "an OpenMP target region cannot run on an isolated backend");
        }
        Control.Found found = child.control.kernel(id, symbol, parameters, layout);
        return new ProxyKernel(
                found.kernel(), symbol.replaceFirst("^offload__kernel_", ""), found.limits(), found.takesAggregates());
    }

    @Override
    public List<BuiltKernel> builtKernels() {
        return child.control.builtKernels(id);
    }

    @Override
    public long global(String symbol) {
        return child.control.global(id, symbol);
    }

    @Override
    public void unload() {
        child.release(control -> control.unload(id));
        child.crashSite.images.remove(id);
    }
}
