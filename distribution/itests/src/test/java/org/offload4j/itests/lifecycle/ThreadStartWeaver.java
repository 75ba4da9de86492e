package org.offload4j.itests.lifecycle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Predicate;
import org.offload4j.testbackend.control.ThreadStarts;
import org.osgi.framework.hooks.weaving.WeavingHook;
import org.osgi.framework.hooks.weaving.WovenClass;

/** Rewrites our bundles as they load, so that {@link ThreadStarts} sees each thread first. The product has no test mode. */
final class ThreadStartWeaver implements WeavingHook {
    /** An executor starts its threads inside the JDK, so those are caught as they leave their factory. */
    private static final String FACTORY = "(Ljava/lang/Runnable;)Ljava/lang/Thread;";

    @Override
    public void weave(WovenClass woven) {
        String name = woven.getClassName();
        // The host backend has tests of its own for this, and the test backend holds a copy of it.
        if (!name.startsWith("org.offload4j.")
                || name.matches("org[.]offload4j[.](host|itests)[.].*")
                || !new String(woven.getBytes(), ISO_8859_1).contains("java/lang/Thread")) {
            return;
        }
        ClassFile files = ClassFile.of(ClassFile.ClassHierarchyResolverOption.of(
                ClassHierarchyResolver.ofResourceParsing(woven.getBundleWiring().getClassLoader())
                        .orElse(ClassHierarchyResolver.defaultResolver())));
        ClassTransform starts = ClassTransform.transformingMethodBodies(
                method -> method.code().stream()
                        .flatMap(code -> code.elementStream())
                        .anyMatch(ThreadStartWeaver::isStart),
                (code, element) -> reportBefore(ThreadStartWeaver::isStart, code, element));
        ClassTransform factories = ClassTransform.transformingMethodBodies(
                method -> method.methodType().equalsString(FACTORY),
                (code, element) -> reportBefore(ReturnInstruction.class::isInstance, code, element));
        byte[] bytes = files.transformClass(files.parse(woven.getBytes()), starts);
        woven.setBytes(files.transformClass(files.parse(bytes), factories));
        woven.getDynamicImports().add(ThreadStarts.class.getPackageName());
    }

    private static boolean isStart(CodeElement element) {
        return element instanceof InvokeInstruction call
                && call.owner().name().equalsString("java/lang/Thread")
                && call.name().equalsString("start");
    }

    /** The thread is on top of the stack at such an instruction. */
    private static void reportBefore(Predicate<CodeElement> chosen, CodeBuilder code, CodeElement element) {
        if (chosen.test(element)) {
            code.dup()
                    .invokestatic(
                            ClassDesc.of(ThreadStarts.class.getName()),
                            "before",
                            MethodTypeDesc.ofDescriptor("(Ljava/lang/Thread;)V"));
        }
        code.with(element);
    }
}
