package org.offload4j.openmp.osgi;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.openmp.abi.Libc;
import org.offload4j.openmp.abi.SharedObject;
import org.offload4j.openmp.abi.Shim;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** What the launcher needs for {@code offload exec}, under a type that it can see. */
@Component(property = "offload4j.role=exec")
public final class ProgramSupport implements Consumer<Boolean> {
    private final ServerComponent component;

    @Activate
    public ProgramSupport(@Reference ServerComponent component) {
        this.component = component;
    }

    /** Serves the process's calls from now on, and if asked to, runs a small program for the JVM to record. */
    @Override
    public void accept(Boolean rehearse) {
        component.server();
        if (rehearse && !Shim.withCarriedFile("rehearsal.so", ProgramSupport::rehearse)) {
            throw new OffloadException(ErrorCode.BACKEND_FAILURE, "the rehearsal gave a wrong result");
        }
    }

    private static boolean rehearse(Path file) {
        try (SharedObject program = SharedObject.open(file.toString());
                Arena arena = Arena.ofConfined()) {
            MemorySegment image = arena.allocateFrom(ValueLayout.JAVA_BYTE, Files.readAllBytes(file));
            return Libc.call(program.find("rehearse"), image.address(), image.byteSize()) != 0;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
