package org.offload4j;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static void method as a kernel whose work is in the loops of {@link Work#forEach} and {@link Work#sum}.
 *
 * {@snippet :
 * @OffloadKernel
 * static void saxpy(float a, float[] x, float[] y) {
 *     Work.forEach(y.length, i -> y[i] += a * x[i]);
 * }
 * }
 *
 * <p>{@link Device#compile(Class)} builds it. A launch's grid only limits how many work-items share the loops. Calling
 * the method runs it on the JVM, with the result that every device gives.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OffloadKernel {
    /**
     * Whether {@link Math}'s functions may be the device's own, which can be several ulps out. A call such as
     * {@code (float) Math.sin(x)} on a {@code float} is then computed in {@code float}. All checks stay.
     */
    boolean fastMath() default false;
}
