package org.offload4j.selftest;

import java.util.List;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Kernel;

/** C means the same on a device whose compiler speaks another dialect. */
final class LanguageChecks {
    static final List<Check> ALL = List.of(
            Check.of("language.types", LanguageChecks::types), Check.of("language.names", LanguageChecks::names));

    private LanguageChecks() {}

    /** The buffer is twice as long as the results, so that elements of the wrong width show. */
    private static void types(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        long key = 123_456_789;
        DeviceBuffer<long[]> out = queue.upload(new long[10]);
        queue.launch(fixture.load(Images.Source.LANGUAGE).kernel("types"), Grid.of(1), key, true, out);
        long[] expected = {
            16, (key * 0x9E3779B97F4A7C15L) >>> 32, Long.numberOfLeadingZeros(key), 1, Long.MAX_VALUE, 0, 0, 0, 0, 0
        };
        Expect.same("the results of the kernel types", expected, queue.download(out));
    }

    private static void names(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Kernel dot = fixture.load(Images.Source.LANGUAGE).kernel("dot");
        String parameters = dot.parameters().toString();
        Expect.that(parameters.equals("[int step, int kernel, long *out]"), "the parameters of dot are " + parameters);
        DeviceBuffer<long[]> out = queue.upload(new long[1]);
        queue.launch(dot, Grid.of(1), 3, 2, out);
        Expect.equal("the result of the kernel dot", 74, queue.download(out)[0]);
    }
}
