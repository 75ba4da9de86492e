package org.offload4j.javakernels.read;

import java.lang.constant.ClassDesc;
import java.util.List;
import org.offload4j.javakernels.code.Array;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Statement.Throw;
import org.offload4j.javakernels.code.Type.Primitive;

/** What is on the operand stack or in a local variable, while a method is read. Only the first two exist on a device. */
sealed interface Value {
    /** A primitive or a record. */
    record Scalar(Expression expression) implements Value {}

    record Reference(Array array) implements Value {}

    /** A string, which only an exception may take. It has the form of a {@link Throw}'s text. */
    record Text(String template, List<Expression> values) implements Value {
        static String escape(Object constant) {
            return constant.toString().replace("%", "%%");
        }
    }

    /** A record or an exception before its constructor has run. It is equal only to itself. */
    final class Unconstructed implements Value {}

    record Thrown(Text text) implements Value {}

    record ClassLiteral(ClassDesc type) implements Value {}

    record Lambda(Method method, List<Value> captured) implements Value {}

    /** The result of {@code lcmp} and its like, which the branch after it turns into a comparison. */
    record Ordering(Expression left, Expression right, boolean nanIsGreater) implements Value {}

    /** Whether it takes two words of the JVM's stack. */
    default boolean isWide() {
        return this instanceof Scalar(Expression expression)
                && expression.type() instanceof Primitive type
                && type.bytes == Long.BYTES;
    }
}
