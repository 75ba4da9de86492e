package org.offload4j.itests.exam;

import java.lang.reflect.Method;
import java.util.Arrays;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Runs each test in a fresh {@link ExamContainer}, since Pax Exam has no support of its own for JUnit 5.
 *
 * <p>The test, with its {@code @BeforeEach} and {@code @AfterEach} methods, is skipped on JUnit's instance and called on
 * an instance of the probe bundle's copy of the class. Arguments must be enums, or of types that the probe imports.
 */
public final class InsideFelix implements BeforeEachCallback, InvocationInterceptor {
    private static final ExtensionContext.Namespace NAMESPACE = ExtensionContext.Namespace.create(InsideFelix.class);
    private static final String INSTANCE = "instance";

    @Override
    public void beforeEach(ExtensionContext context) throws Exception {
        ExamContainer container = new ExamContainer();
        // The store closes it after the test.
        context.getStore(NAMESPACE).put(ExamContainer.class, container);
        Class<?> copy = container.installProbe(context.getRequiredTestClass());
        context.getStore(NAMESPACE).put(INSTANCE, ReflectionSupport.newInstance(copy));
    }

    @Override
    public void interceptBeforeEachMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        callInProbe(invocation, call, context);
    }

    @Override
    public void interceptTestMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        callInProbe(invocation, call, context);
    }

    @Override
    public void interceptTestTemplateMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        callInProbe(invocation, call, context);
    }

    @Override
    public void interceptAfterEachMethod(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        callInProbe(invocation, call, context);
    }

    private static void callInProbe(
            Invocation<Void> invocation, ReflectiveInvocationContext<Method> call, ExtensionContext context) {
        invocation.skip();
        Object instance = context.getStore(NAMESPACE).get(INSTANCE);
        Method method = ReflectionSupport.findMethods(
                        instance.getClass(),
                        candidate ->
                                candidate.toString().equals(call.getExecutable().toString()),
                        HierarchyTraversalMode.BOTTOM_UP)
                .getFirst();
        Object[] arguments = call.getArguments().toArray();
        Arrays.setAll(arguments, i -> translate(arguments[i], method.getParameterTypes()[i]));
        ReflectionSupport.invokeMethod(method, instance, arguments);
    }

    private static Object translate(Object argument, Class<?> type) {
        return argument instanceof Enum<?> constant
                ? Arrays.stream(type.getEnumConstants())
                        .filter(copy -> ((Enum<?>) copy).name().equals(constant.name()))
                        .findFirst()
                        .orElseThrow()
                : argument;
    }
}
