package org.offload4j.javakernels;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.Work;

/** Asks a serializable lambda for its method and for what it has captured. */
final class Lambdas {
    /** The values are the JDK's own objects, so a user's class does not keep this bundle alive. */
    private static final ClassValue<Optional<Method>> DESCRIBERS = new ClassValue<>() {
        @Override
        protected Optional<Method> computeValue(Class<?> type) {
            return Stream.of(type.getDeclaredMethods())
                    .filter(method -> method.getName().equals("writeReplace") && method.trySetAccessible())
                    .findFirst();
        }
    };

    private Lambdas() {}

    static SerializedLambda describe(Work.Body body) {
        if (!body.getClass().isSynthetic()) {
            throw new OffloadException(
                    ErrorCode.COMPILE_FAILED,
                    "a kernel cannot use an object (" + body.getClass().getName()
                            + "); give forEach a lambda or a method reference");
        }
        Optional<Method> describer = DESCRIBERS.get(body.getClass());
        try {
            return (SerializedLambda) (describer.isPresent() ? describer.get().invoke(body) : throughStream(body));
        } catch (ReflectiveOperationException | IOException e) {
            throw new OffloadException(ErrorCode.COMPILE_FAILED, "the lambda does not tell its code: " + e, e);
        }
    }

    /** In a module that is not open, only serialization may ask. Nothing is written, since the answer is replaced by null. */
    private static Object throughStream(Work.Body body) throws IOException {
        List<Object> answers = new ArrayList<>();
        try (ObjectOutputStream out = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            {
                enableReplaceObject(true);
            }

            @Override
            protected @Nullable Object replaceObject(Object answer) {
                answers.add(answer);
                return null;
            }
        }) {
            out.writeObject(body);
        }
        return answers.getFirst();
    }
}
