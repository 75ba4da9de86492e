package org.offload4j;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static void method as a kernel that runs once for each work-item of a grid. {@link Work} gives it ids, shared
 * arrays, barriers and the block-wide operations. {@link Device#compile(Class)} builds it, and {@link Work#run} runs it on
 * the JVM.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface OffloadGridKernel {
    /** As {@link OffloadKernel#fastMath}. */
    boolean fastMath() default false;
}
