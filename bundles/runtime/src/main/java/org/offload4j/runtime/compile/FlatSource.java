package org.offload4j.runtime.compile;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.offload4j.KernelSource;
import org.offload4j.runtime.compile.opencl.OpenClDialect;
import org.offload4j.runtime.compile.source.Flattener;
import org.offload4j.runtime.compile.source.SourceFiles;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.Target;

/**
 * A source with its headers and definitions written into it, for a driver to build. Drivers differ in how they take
 * folders, and some cache by the main file alone.
 */
final class FlatSource {
    private static final Pattern ASSERTION = Pattern.compile("assert");
    private static final Pattern FORCED_ASSERTIONS = Pattern.compile("OFFLOAD_ASSERTIONS");
    private static final Pattern ALLOCATION = Pattern.compile("\\b(offload_)?(malloc|calloc|free)\\b");
    private static final Pattern BLOCK_OPERATION = Pattern.compile("offload_block_(?!id|size|count)");

    /** OpenCL's own option for this would also let a driver flush subnormal numbers and ignore the maths functions' bounds. */
    private static final String REASSOCIATE = """
            #define OFFLOAD_FAST_MATH 1
            #if __clang_major__ >= 11
            #pragma clang fp reassociate(on)
            #endif
            """;

    private FlatSource() {}

    /**
     * The image has no kernels yet, since the driver lists them. There is no built code to find the markers in, so they
     * are guessed from the words in the user's files.
     */
    static Image of(KernelSource source, Target target, String layer, boolean isOpenCl, boolean hasHeap) {
        SourceFiles files = new SourceFiles(source, layer);
        // This comes first, because it may find more headers.
        String body = (isOpenCl ? OpenClDialect.of(files) : Optional.<String>empty()).orElseGet(() -> flatten(files));
        Set<Image.Mark> marks = EnumSet.noneOf(Image.Mark.class);
        if (files.mention(ASSERTION)) {
            marks.add(Image.Mark.MAY_ASSERT);
        }
        // A backend's own layer may report a fault from anywhere, as at a barrier that it cannot honour.
        if (files.mention(FORCED_ASSERTIONS) || files.isFromJava() || !layer.isEmpty()) {
            marks.add(Image.Mark.MAY_FAULT);
        }
        if (hasHeap && files.mention(ALLOCATION)) {
            marks.add(Image.Mark.USES_HEAP);
        }
        String text = String.join(
                "\n",
                // The OpenCL backend looks for this in the first line. device-rtl's layers/opencl.h says what it means.
                files.mention(BLOCK_OPERATION) ? "#define OFFLOAD__NEEDS_SLOTS" : "",
                "#define OFFLOAD__SOURCE offload__source",
                marks.contains(Image.Mark.USES_HEAP) ? "" : "#define OFFLOAD__NO_HEAP",
                (files.mayReassociate() ? REASSOCIATE : "") + body);
        return new Image(target, text.getBytes(UTF_8), Map.of(), Map.of(), marks);
    }

    private static String flatten(SourceFiles files) {
        return new Flattener(files, files.nameGuards(), UnaryOperator.identity())
                .source()
                .toString();
    }
}
