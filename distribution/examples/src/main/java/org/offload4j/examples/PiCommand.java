package org.offload4j.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import org.offload4j.openmp.OpenMp;
import org.offload4j.openmp.OpenMpLibrary;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The shell command {@code example:pi LIBRARY STEPS}, which calls the OpenMP library built from {@code openmp/pi.c}. */
@Component(
        service = PiCommand.class,
        property = {"osgi.command.scope=example", "osgi.command.function=pi"})
public final class PiCommand {
    private final OpenMp openMp;

    @Activate
    public PiCommand(@Reference OpenMp openMp) {
        this.openMp = openMp;
    }

    public double pi(String file, long steps) throws Throwable {
        try (OpenMpLibrary library = openMp.load(Path.of(file))) {
            MethodHandle integrate = Linker.nativeLinker()
                    .downcallHandle(library.findOrThrow("integrate_pi"), FunctionDescriptor.of(JAVA_DOUBLE, JAVA_LONG));
            double pi = (double) integrate.invokeExact(steps);
            library.check();
            return pi;
        }
    }
}
