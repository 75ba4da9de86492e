package org.offload4j.runtime;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeElement;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Optional;
import java.util.regex.Pattern;
import org.offload4j.OffloadException;

/** Loads the runtime with a call of {@link #mayFail} before each instruction that allocates, or asks the JDK to. */
@SuppressWarnings("StaticAssignmentOfThrowable") // Its stack trace tells which place has failed.
public final class FailingLoader extends ClassLoader {
    private static final Pattern REWRITTEN = Pattern.compile(
            "org.offload4j.runtime.(handles|reload|backend|kernel|buffer|queue|device|memory|concurrent)\\..*");
    private static final Pattern ALLOCATING = Pattern.compile(
            "add|addAll|put|computeIfAbsent|copyOf|stream|iterator|forEach|toList|removeIf|clone|formatted");

    private static int before;
    private static int failures;
    private static volatile Thread victim;
    private static OutOfMemoryError first;

    FailingLoader() {
        super(FailingLoader.class.getClassLoader());
        // The checks of the locks' order allocate, and production has none.
        clearAssertionStatus();
    }

    /** Runs a scenario, with some failures in a row from one place on. Returns how many places it passed. */
    static int run(Method scenario, int place, int inARow) throws ReflectiveOperationException {
        before = place;
        failures = inARow;
        first = null;
        try {
            scenario.invoke(scenario.getDeclaringClass().getConstructor().newInstance());
        } catch (InvocationTargetException e) {
            Optional.ofNullable(first).ifPresent(e.getCause()::addSuppressed);
            throw new AssertionError("after a failure at place " + place, e.getCause());
        }
        return place - before;
    }

    /** Runs a step that may fail, and returns whether it did not. */
    public static boolean attempt(Runnable step) {
        victim = Thread.currentThread();
        try {
            step.run();
            return true;
        } catch (OutOfMemoryError | OffloadException e) {
            if (first == null) {
                throw e;
            }
            return false;
        } finally {
            victim = null;
        }
    }

    public static void mayFail() {
        if (victim == Thread.currentThread() && before-- <= 0 && failures-- > 0) {
            OutOfMemoryError error = new OutOfMemoryError("planned");
            first = first == null ? error : first;
            throw error;
        }
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("org.offload4j.runtime.") || name.equals(getClass().getName())) {
            return super.loadClass(name, resolve);
        }
        Class<?> known = findLoadedClass(name);
        if (known != null) {
            return known;
        }
        try (InputStream in = getResourceAsStream(name.replace('.', '/') + ".class")) {
            byte[] bytes = REWRITTEN.matcher(name).matches() ? rewrite(in.readAllBytes()) : in.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private byte[] rewrite(byte[] bytes) {
        ClassFile files =
                ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.defaultResolver()
                        .orElse(ClassHierarchyResolver.ofResourceParsing(getParent()))));

        return files.transformClass(files.parse(bytes), ClassTransform.transformingMethodBodies((code, element) -> {
            if (allocates(element)) {
                code.invokestatic(ClassDesc.of(FailingLoader.class.getName()), "mayFail", ConstantDescs.MTD_void);
            }
            code.with(element);
        }));
    }

    private static boolean allocates(CodeElement element) {
        return switch (element) {
            case NewObjectInstruction _,
                    NewPrimitiveArrayInstruction _,
                    NewReferenceArrayInstruction _,
                    InvokeDynamicInstruction _ -> true;
            case InvokeInstruction call ->
                !call.owner().asInternalName().startsWith("org/")
                        && ALLOCATING.matcher(call.name().stringValue()).matches();
            default -> false;
        };
    }
}
