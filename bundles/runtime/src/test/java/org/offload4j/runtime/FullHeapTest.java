package org.offload4j.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Throws an {@link OutOfMemoryError} at each place in turn where the runtime allocates Java memory. */
class FullHeapTest {
    private static final ClassLoader LOADER = new FailingLoader();

    @ParameterizedTest
    @CsvSource({"use, 1", "use, 20", "reload, 1", "reload, 5", "stop, 1", "stop, 5", "wrap, 1", "wrap, 5"})
    @Timeout(300)
    void nothingIsLost(String scenario, int failuresInARow) throws Exception {
        var method = LOADER.loadClass(FullHeapScenarios.class.getName()).getMethod(scenario);
        // First with no failure, because the JVM never tries a class's initialiser twice.
        int places = FailingLoader.run(method, Integer.MAX_VALUE, 0);
        assertThat(places).isGreaterThan(20);
        for (int place = 0; place < places; place++) {
            FailingLoader.run(method, place, failuresInARow);
        }
    }
}
