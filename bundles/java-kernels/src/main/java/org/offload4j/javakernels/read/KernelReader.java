package org.offload4j.javakernels.read;

import java.lang.classfile.Annotation;
import java.lang.classfile.AnnotationValue;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.SerializedLambda;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.offload4j.OffloadGridKernel;
import org.offload4j.OffloadKernel;
import org.offload4j.javakernels.code.Expression;
import org.offload4j.javakernels.code.Expression.Constant;
import org.offload4j.javakernels.code.KernelCode;
import org.offload4j.javakernels.code.Place;
import org.offload4j.javakernels.code.Routine;
import org.offload4j.javakernels.code.Type.Primitive;

/** Reads kernels. One reader serves one translation, whose kernels share their routines and tables. */
public final class KernelReader {
    private static final ClassDesc LOOP = ClassDesc.of(OffloadKernel.class.getName());
    private static final ClassDesc GRID = ClassDesc.of(OffloadGridKernel.class.getName());

    /** A lambda's kernel. Its inputs are the number of indices, what it has captured, and then these static fields. */
    public record LambdaCode(KernelCode kernel, List<StaticField> statics) {}

    private final Classes classes = new Classes();
    private final Statics statics = new Statics(classes, false);
    private final Map<Method, Optional<Routine>> exactRoutines = new HashMap<>();
    private final Map<Method, Optional<Routine>> fastRoutines = new HashMap<>();

    /** JShell edits a method by changing its loaded class, so no translation of such a class can be kept. */
    public static boolean isInJShell(Class<?> type) {
        return type.getName().startsWith("REPL.$JShell$");
    }

    /** The marked methods that a class itself declares. */
    public List<KernelCode> kernelsOf(Class<?> type) {
        List<KernelCode> kernels = new ArrayList<>();
        for (Method method : classes.methodsOf(type)) {
            List<Annotation> marks = method.model.findAttribute(Attributes.runtimeVisibleAnnotations()).stream()
                    .flatMap(attribute -> attribute.annotations().stream())
                    .filter(annotation -> List.of(LOOP, GRID).contains(annotation.classSymbol()))
                    .toList();
            if (marks.size() > 1) {
                throw method.entry(null).refuse("both @OffloadKernel and @OffloadGridKernel", "choose one");
            }
            marks.forEach(mark -> kernels.add(read(method, mark)));
        }
        return kernels;
    }

    /** The content that each of the user's tables had. */
    public Map<StaticField, List<Constant>> tables() {
        return statics.tables();
    }

    private KernelCode read(Method method, Annotation mark) {
        Place place = method.entry(null);
        if (!method.is(ClassFile.ACC_STATIC) || method.model.code().isEmpty()) {
            throw place.refuse(
                    "an object, so " + method + " must be static and have a body", "pass what it needs as parameters");
        } else if (!method.resultType().equals(ConstantDescs.CD_void)) {
            throw place.refuse("a return value", "make " + method + " void, and write the result to an array");
        }
        boolean fast = mark.elements().stream()
                .anyMatch(element -> element.name().equalsString("fastMath")
                        && ((AnnotationValue.OfBoolean) element.value()).booleanValue());
        Reading reading = new Reading(
                classes, statics, mark.classSymbol().equals(GRID), fast, fast ? fastRoutines : exactRoutines);
        reading.inline(method, inputs(reading, method, method.argumentTypes().size(), place), reading.output, null);
        return reading.inputs.toKernel(place, method.name(), reading.isGrid);
    }

    /** Reads a lambda, which is written in the class {@code host}. */
    public LambdaCode read(SerializedLambda lambda, Class<?> host) {
        Place unknown = new Place(host.getSimpleName(), host.getName(), 0, false, null);
        Class<?> owner = classes.resolve(ClassDesc.ofInternalName(lambda.getImplClass()), host, unknown);
        Method method = classes.find(
                        owner, lambda.getImplMethodName(), MethodTypeDesc.ofDescriptor(lambda.getImplMethodSignature()))
                .filter(found -> found.model.code().isPresent() && !found.isConstructor())
                .orElseThrow(() -> unknown.refuse(
                        owner.getSimpleName() + "::" + lambda.getImplMethodName(),
                        "pass a lambda, or a static method"));
        Place place = method.entry(null);
        if (!method.is(ClassFile.ACC_STATIC) && !owner.isRecord()) {
            throw Refusals.thisObject(place);
        }
        Reading reading = new Reading(classes, new Statics(classes, true), false, false, exactRoutines);
        Output output = reading.output;
        Expression n = reading.inputs.add("n", Primitive.INT, place);
        List<Value> captured = inputs(reading, method, lambda.getCapturedArgCount(), place);
        output.add(ParallelLoops.forEach(
                place,
                List.of(n),
                output,
                indices -> reading.inline(
                        method, ParallelLoops.arguments(method, captured, indices, place), output, null)));
        return new LambdaCode(reading.inputs.toKernel(place, "forEach", false), reading.inputs.statics());
    }

    private static List<Value> inputs(Reading reading, Method method, int count, Place place) {
        return IntStream.range(0, count)
                .mapToObj(i -> reading.inputs.add(
                        method.locals().argument(i).name(),
                        method.argumentTypes().get(i),
                        method.owner,
                        place))
                .toList();
    }
}
