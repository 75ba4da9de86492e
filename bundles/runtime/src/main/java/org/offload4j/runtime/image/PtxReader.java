package org.offload4j.runtime.image;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.offload4j.ScalarType;

/** Finds the target, the entries and the variables of PTX. Checking the instructions is left to the driver. */
final class PtxReader {
    private static final Pattern TARGET = Pattern.compile("sm_(\\d{2,3})([af]?)");
    private static final Pattern TYPE = Pattern.compile("\\.(?:[bsuf]|bf)(8|16|32|64|128)");
    private static final int LONGEST_SIGNATURE = 1 << 16;

    /** A variable or a parameter, up to the punctuation that follows it. */
    private record Declaration(String name, String type, long bytes, boolean array, boolean pointer, String end) {}

    private final Bytes bytes;
    private final PtxTokens tokens;
    private final Declarations declared = new Declarations();

    PtxReader(Bytes bytes) {
        this.bytes = bytes;
        tokens = new PtxTokens(bytes);
    }

    static boolean matches(Bytes bytes) {
        return new PtxTokens(bytes).next().equals(".version");
    }

    Image read() {
        Target target = null;
        String linkage = "";
        for (String token = tokens.next(); !token.equals(PtxTokens.END); linkage = token, token = tokens.next()) {
            switch (token) {
                case ".target" -> target = target(tokens.needed());
                case ".entry" -> entry();
                case ".global", ".const" -> variable(linkage);
                case "{" -> skipBlock();
                case "malloc" -> declared.external(token);
                default -> {}
            }
        }
        if (target == null) {
            throw new BadImageException("it is truncated or damaged: the PTX has no target");
        }
        return declared.toImage(target, bytes.slice(0, tokens.position(), "the PTX"));
    }

    private static Target target(String word) {
        Matcher target = TARGET.matcher(word);
        if (!target.matches()) {
            throw new BadImageException("the PTX has the unknown target " + word);
        }
        return new Target.Nvidia(Integer.parseInt(target.group(1)), target.group(2), true);
    }

    private void entry() {
        String name = tokens.needed();
        EntryParameters parameters = new EntryParameters();
        String token = tokens.needed();
        if (token.equals("(")) {
            for (token = tokens.needed(); !token.equals(")"); ) {
                Declaration parameter = declaration();
                add(parameter, parameters);
                token = parameter.end();
            }
        }
        while (!token.equals("{") && !token.equals(";")) {
            token = tokens.needed();
        }
        // Without a body it is only a prototype.
        if (token.equals("{")) {
            skipBlock();
            declared.entry(name, parameters);
        }
    }

    private static void add(Declaration parameter, EntryParameters parameters) {
        if (parameter.array()) {
            parameters.structure(parameter.bytes());
        } else if (parameter.pointer()) {
            parameters.pointer(false);
        } else {
            // Compilers write .u for signed integers too, .u8 for bool and .u64 for pointers.
            switch (parameter.type()) {
                case ".f32" -> parameters.scalar(ScalarType.FLOAT);
                case ".f64" -> parameters.scalar(ScalarType.DOUBLE);
                case ".u32", ".s32" -> parameters.scalar(ScalarType.INT32);
                default -> parameters.untyped(parameter.bytes());
            }
        }
    }

    private void variable(String linkage) {
        Declaration variable = declaration();
        boolean signature = variable.name().startsWith(Declarations.SIGNATURE);
        // An initialiser leaves out trailing zeros, so a variable can be far larger than its text.
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        boolean namesAnother = false;
        for (String token = variable.end(); !token.equals(";"); token = tokens.needed()) {
            namesAnother |= Character.isJavaIdentifierStart(token.charAt(0));
            if (signature && token.matches("\\d{1,3}") && content.size() < LONGEST_SIGNATURE) {
                content.write(Integer.parseInt(token));
            }
        }
        if (!linkage.equals(".extern")) {
            declared.variable(
                    new GlobalSymbol(variable.name(), variable.bytes(), false, namesAnother),
                    linkage.equals(".visible"),
                    () -> new Bytes(Arrays.copyOf(content.toByteArray(), content.size() + 4)));
        }
    }

    private Declaration declaration() {
        String name = "";
        String type = "";
        long size = 1;
        boolean array = false;
        boolean pointer = false;
        for (int depth = 0; ; ) {
            String token = tokens.needed();
            Matcher typed = TYPE.matcher(token);
            if (typed.matches()) {
                type = token;
                size = times(size, Integer.parseInt(typed.group(1)) / 8);
            } else if (token.matches("\\.v[248]")) {
                size = times(size, token.charAt(2) - '0');
                array = true;
            } else if (token.equals("[")) {
                String length = tokens.needed();
                size = times(size, length.matches("\\d{1,15}") ? Long.parseLong(length) : 0);
                array = true;
            } else if (token.equals("(") || (token.equals(")") && depth > 0)) {
                depth += token.equals("(") ? 1 : -1;
            } else if (depth == 0 && token.matches("[,;=)]")) {
                return new Declaration(name, type, type.isEmpty() ? 0 : size, array, pointer, token);
            } else if (token.matches("[A-Za-z_$%].*")) {
                name = token;
            }
            pointer |= token.equals(".ptr");
        }
    }

    private static long times(long size, long factor) {
        if (Math.multiplyHigh(size, factor) != 0 || size * factor < 0) {
            throw new BadImageException("the size of a variable in the PTX overflows");
        }
        return size * factor;
    }

    private void skipBlock() {
        for (int depth = 1; depth > 0; ) {
            String token = tokens.needed();
            depth += token.equals("{") ? 1 : token.equals("}") ? -1 : 0;
        }
    }
}
