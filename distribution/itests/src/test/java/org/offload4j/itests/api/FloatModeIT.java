package org.offload4j.itests.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.Linker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Offload;
import org.offload4j.Program;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.spi.NativeFunction;
import org.offload4j.spi.NativeLibrary;

/** Loading, running and unloading other people's code leaves a Java thread's floating-point mode as it was. */
class FloatModeIT {
    /** On x86-64 this reads the x87 unit, which Java's own arithmetic does not show. */
    private static final NativeFunction FEGETROUND = new NativeFunction(
            "fegetround",
            "",
            Linker.nativeLinker().defaultLookup().findOrThrow("fegetround").address());

    private static volatile double smallest = Double.MIN_VALUE;

    @TempDir
    Path folder;

    private static void assertJavasMode() {
        assertThat((int) FEGETROUND.call()).isZero();
        assertThat(Double.doubleToRawLongBits(smallest * 2)).isEqualTo(2);
        assertThat(1 + smallest).isEqualTo(1);
    }

    /** So that a failure does not spoil the tests that follow. */
    private static void onAnotherThread(Runnable test) throws Exception {
        FutureTask<?> task = new FutureTask<>(test, null);
        Thread.ofPlatform().start(task);
        task.get();
    }

    /** The first release's images do not restore the mode themselves. */
    private Path build(boolean likeTheFirstRelease) throws IOException {
        Path source = Files.writeString(
                folder.resolve("k.c"), (likeTheFirstRelease ? """
                    #define OFFLOAD_LAYERS_FLOAT_MODE_H
                    struct offload__float_mode { int unused; };
                    #define offload__save_mode() {0}
                    #define offload__restore_mode(mode)
                    """ : "") + Files.readString(Checkout.kernel("mode.c")));
        Command.succeed(folder, "cc -shared -fPIC -o k.so", "-I" + Checkout.file("device-rtl/include"), source, "-lm");
        return folder.resolve("k.so");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKernelChangesNeitherTheCallerNorTheBackendsThreads(boolean likeTheFirstRelease) throws Exception {
        Path image = build(likeTheFirstRelease);
        onAnotherThread(() -> {
            try (Offload offload = Offload.open();
                    DeviceQueue queue = offload.device("host").newQueue()) {
                Program program = queue.device().load(image);
                assertJavasMode();
                var spoilt = queue.upload(new int[1]);
                for (int i = 0; i < 50; i++) {
                    queue.run(program.kernel("careless"), Grid.of(1), 0, spoilt);
                    assertJavasMode();
                }
                queue.run(program.kernel("careless"), Grid.of(1000), 1_000_000, spoilt);
                assertThat(queue.download(spoilt)).containsExactly(0);
                program.close();
                assertJavasMode();
            }
        });
    }

    @Test
    void aDriversLibraryDoesNotEither() throws Exception {
        Path library = build(false);
        onAnotherThread(() -> {
            assertThat(NativeLibrary.loadFailure(library.toString())).isEmpty();
            assertJavasMode();
        });
    }
}
