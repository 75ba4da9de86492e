package org.offload4j.runtime.image;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Gathers what an image of any format declares, and finds the kernels and globals in that. */
final class Declarations {
    static final String INTERNAL = "offload__";
    static final String SIGNATURE = INTERNAL + "signature_";
    private static final String ENTRY = INTERNAL + "kernel_";
    private static final String TARGET_REGION = "__omp_offloading_";

    /** The names of a GPU compiler's own variables and of functions' static variables, which are not globals. */
    private static final Pattern GENERATED = Pattern.compile("^(__nv|__unnamed|__hip)|[.]");

    /** The variables through which an OpenMP image speaks to the host. A C++ lambda puts a dollar sign in their names. */
    private static final Pattern OF_OPENMP =
            Pattern.compile(TARGET_REGION + ".*_kernel_environment|__(init|fini)_array_object_.*");

    private final Map<String, KernelSymbol> foreign = new TreeMap<>();
    private final Set<Image.Mark> marks = EnumSet.noneOf(Image.Mark.class);
    private final Set<String> functions = new HashSet<>();
    private final Map<String, KernelSymbol> ours = new TreeMap<>();
    private final Map<String, GlobalSymbol> exported = new TreeMap<>();
    private final Map<String, GlobalSymbol> local = new TreeMap<>();

    /** A function of a shared object, of which only the name is known. */
    void function(String symbol) {
        functions.add(symbol);
        if (symbol.startsWith(TARGET_REGION)) {
            foreign.put(symbol, KernelSymbol.ofTargetRegion(symbol));
        }
    }

    /** A function that an NVIDIA image leaves for the driver to supply. */
    void external(String symbol) {
        if (symbol.equals("malloc")) {
            marks.add(Image.Mark.VENDOR_HEAP);
        }
    }

    /** A GPU's entry, with the parameters that its metadata gives. */
    void entry(String symbol, EntryParameters parameters) {
        functions.add(symbol);
        foreign.put(symbol, parameters.kernel(symbol));
    }

    /** The content is asked for only if the variable is a signature. */
    void variable(GlobalSymbol variable, boolean isExported, Supplier<Bytes> content) {
        if (variable.name().startsWith(SIGNATURE)) {
            String name = variable.name().substring(SIGNATURE.length());
            ours.put(name, Signatures.read(name, ENTRY + name, content.get()));
        } else if (variable.bytes() > 0 && isGlobal(variable.name(), isExported)) {
            (isExported ? exported : local).put(variable.name(), variable);
        }
    }

    /** gcc and clang allow a dollar sign in a name. In one that is not exported, a compiler is more likely to have put it. */
    private static boolean isGlobal(String name, boolean isExported) {
        boolean generated = GENERATED.matcher(name).find() || (!isExported && name.contains("$"));
        return !name.contains(INTERNAL)
                && (!generated || OF_OPENMP.matcher(name).matches());
    }

    Image toImage(Target target, Bytes bytes) {
        ours.values().forEach(this::checkEntry);
        ours.replaceAll((name, kernel) -> kernel.withLayoutOf(foreign.getOrDefault(kernel.symbol(), kernel)));
        Map<String, KernelSymbol> kernels = new TreeMap<>(foreign);
        kernels.keySet().removeIf(symbol -> symbol.startsWith(INTERNAL));
        kernels.putAll(ours);
        Map<String, GlobalSymbol> globals = new TreeMap<>(exported);
        if (ours.isEmpty()) {
            // nvcc exports no variable, and its driver finds them all the same.
            globals.putAll(local);
        }
        if (!ours.isEmpty()) {
            marks.addAll(marksIn(bytes));
        }
        return new Image(target, bytes.toArray(), kernels, globals, marks);
    }

    /** A marker is a plain string, so it can be found in an image of any format. */
    static Set<Image.Mark> marksIn(Bytes bytes) {
        Set<Image.Mark> found = EnumSet.allOf(Image.Mark.class);
        found.removeIf(mark -> !bytes.contains(INTERNAL + mark.name().toLowerCase(Locale.ROOT)));
        return found;
    }

    /** Checks that the entry matches its signature. A driver reads as many arguments as the entry has, whatever it is given. */
    private void checkEntry(KernelSymbol kernel) {
        if (!functions.contains(kernel.symbol())) {
            throw new BadImageException("kernel " + kernel.name() + " has a signature but no code");
        }
        KernelSymbol entry = foreign.get(kernel.symbol());
        if (entry != null && !entry.sizes().equals(kernel.sizes())) {
            throw new BadImageException("the signature of kernel " + kernel.name() + " does not match its code");
        }
    }
}
