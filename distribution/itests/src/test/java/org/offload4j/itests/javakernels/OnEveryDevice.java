package org.offload4j.itests.javakernels;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.offload4j.Device;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.OffloadGridKernel;
import org.offload4j.Program;
import org.offload4j.Work;
import org.offload4j.itests.support.Checkout;
import org.offload4j.itests.support.Command;
import org.offload4j.itests.support.EveryDevice;

/** The JVM says what each device must compute. */
abstract class OnEveryDevice extends EveryDevice {
    @TempDir
    static Path images;

    /** A class's kernels on one device. */
    record Compiled(Class<?> type, Program program, DeviceQueue queue) implements AutoCloseable {
        static Compiled on(String device, Class<?> type) {
            Device chosen = offload.device(device);
            return new Compiled(
                    type, device.equals("amdgpu") ? builtAhead(chosen, type) : chosen.compile(type), chosen.newQueue());
        }

        /** The AMD stand-in runs only what its clang.sh has built, which only a process's environment can name. */
        private static Program builtAhead(Device device, Class<?> type) {
            try {
                Path file = Path.of(type.getResource("/" + type.getName().replace('.', '/') + ".class")
                        .toURI());
                ProcessBuilder compile = Command.offloadProcess(
                        images,
                        "compile",
                        file.toString(),
                        "--targets",
                        device.info().architecture(),
                        "-o",
                        "image");
                compile.environment()
                        .put(
                                "OFFLOAD_CLANG",
                                Checkout.file("distribution/stand-ins/clang.sh").toString());
                compile.environment().put("OFFLOAD_CACHE", images.toString());
                Command built = Command.run(compile);
                assertThat(built.status()).as(built.err()).isZero();
                return device.load(images.resolve("image"));
            } catch (URISyntaxException e) {
                throw new AssertionError(e);
            }
        }

        /** Returns the arguments, with copies of the arrays as the kernel leaves them. */
        Object[] onDevice(String kernel, Grid grid, Object... arguments) {
            Object[] given = Stream.of(arguments)
                    .map(each -> each.getClass().isArray() ? queue.upload(each) : each)
                    .toArray();
            queue.launch(program.kernel(kernel), grid, given);
            return Stream.of(given)
                    .map(each -> each instanceof DeviceBuffer<?> buffer ? queue.download(buffer) : each)
                    .toArray();
        }

        Object[] onJvm(String kernel, Grid grid, Object... arguments) {
            Method method = Stream.of(type.getDeclaredMethods())
                    .filter(each -> each.getName().equals(kernel))
                    .findFirst()
                    .orElseThrow();
            method.setAccessible(true);
            Object[] copies = Stream.of(arguments).map(Compiled::copy).toArray();
            Runnable call = () -> {
                try {
                    method.invoke(null, copies);
                } catch (InvocationTargetException e) {
                    throw new ThrownOnJvm(e.getCause());
                } catch (IllegalAccessException e) {
                    throw new AssertionError(e);
                }
            };
            if (method.isAnnotationPresent(OffloadGridKernel.class)) {
                Work.run(grid, call);
            } else {
                call.run();
            }
            return copies;
        }

        /** Reals must have the same bits, but for those of a NaN. */
        void assertSameAsJvm(String kernel, Grid grid, Object... arguments) {
            Object[] expected = onJvm(kernel, grid, arguments);
            Object[] actual = onDevice(kernel, grid, arguments);
            for (int i = 0; i < expected.length; i++) {
                for (int at = 0;
                        expected[i].getClass().isArray() && at < java.lang.reflect.Array.getLength(expected[i]);
                        at++) {
                    assertThat(java.lang.reflect.Array.get(actual[i], at))
                            .as("element %d of argument %d of %s", at, i, kernel)
                            .isEqualTo(java.lang.reflect.Array.get(expected[i], at));
                }
            }
        }

        private static Object copy(Object value) {
            if (!value.getClass().isArray()) {
                return value;
            }
            int length = java.lang.reflect.Array.getLength(value);
            Object copy = java.lang.reflect.Array.newInstance(value.getClass().getComponentType(), length);
            System.arraycopy(value, 0, copy, 0, length);
            return copy;
        }

        @Override
        public void close() {
            queue.close();
            program.close();
        }
    }

    static final class ThrownOnJvm extends RuntimeException {
        private static final long serialVersionUID = 1;

        ThrownOnJvm(Throwable cause) {
            super(cause);
        }
    }
}
