package org.offload4j.internal;

import java.util.function.Function;
import org.offload4j.DeviceQueue;
import org.offload4j.KernelSource;
import org.offload4j.Program;
import org.offload4j.Work;
import org.osgi.annotation.versioning.ProviderType;

/** The service through which the runtime reaches the bundle for kernels in Java. Nothing that it keeps or returns holds a user's class. */
@ProviderType
public interface JavaTranslator {
    /** Translates the kernels of a class. */
    KernelSource translate(Class<?> kernels);

    /** Translates a lambda. */
    KernelSource translate(Work.Body body);

    /** Translates the kernels in a {@code .java} or {@code .class} file. */
    KernelSource translate(KernelSource file);

    /** Translates a lambda, and has it compiled for one device. */
    Loop prepare(Work.Body body, Function<KernelSource, Program> compile);

    /** One lambda's code on one device. */
    @ProviderType
    interface Loop {
        /** Does {@link DeviceQueue#forEach}, with the values that this instance of the lambda has captured. */
        void run(DeviceQueue queue, int n, Work.Body body);
    }
}
