package org.offload4j.javakernels.read;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.LineNumber;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.javakernels.code.Place;

/** A method's bytecode, with the class whose loader resolves its names. Equal methods are the same object. */
public final class Method {
    final Class<?> owner;
    final MethodModel model;
    private @Nullable Locals locals;

    Method(Class<?> owner, MethodModel model) {
        this.owner = owner;
        this.model = model;
    }

    String name() {
        return model.methodName().stringValue();
    }

    MethodTypeDesc type() {
        return model.methodTypeSymbol();
    }

    boolean is(int flag) {
        return (model.flags().flagsMask() & flag) != 0;
    }

    boolean isConstructor() {
        return name().equals(ConstantDescs.INIT_NAME);
    }

    /** Its parameters, after the record that it is called on if there is one. A constructor has none yet. */
    List<ClassDesc> argumentTypes() {
        return is(ClassFile.ACC_STATIC) || isConstructor()
                ? type().parameterList()
                : type().insertParameterTypes(0, ownerType()).parameterList();
    }

    ClassDesc resultType() {
        return isConstructor() ? ownerType() : type().returnType();
    }

    ClassDesc ownerType() {
        return ClassDesc.of(owner.getName());
    }

    boolean isInJdk() {
        return owner.getModule() == Object.class.getModule();
    }

    /** The JDK's port of fdlibm, behind StrictMath. It works on arrays of its own and throws nothing, so it gets no checks. */
    boolean isTrusted() {
        return isInJdk() && owner.getName().startsWith("java.lang.FdLibm");
    }

    CodeAttribute code() {
        return (CodeAttribute) model.code().orElseThrow();
    }

    Locals locals() {
        if (locals == null) {
            locals = new Locals(this);
        }
        return locals;
    }

    /** Its first line. */
    Place entry(@Nullable Place caller) {
        int line = model.code().stream()
                .flatMap(CodeModel::elementStream)
                .flatMap(element -> element instanceof LineNumber number ? Stream.of(number.line()) : Stream.empty())
                .findFirst()
                .orElse(0);
        String file = model.parent()
                .flatMap(type -> type.findAttribute(Attributes.sourceFile()))
                .map(source -> source.sourceFile().stringValue())
                .orElse(owner.getSimpleName() + ".class");
        return new Place(toString(), file, line, isInJdk(), caller);
    }

    @Override
    public String toString() {
        return owner.getSimpleName() + "." + name();
    }
}
