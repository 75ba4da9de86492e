package org.offload4j.itests.selftest;

import java.util.Map;
import org.offload4j.testbackend.control.Interceptor;

/**
 * One way for a backend to be wrong, and a check that must notice.
 *
 * @param check the check's name
 * @param what what the backend does wrong
 * @param calls the SPI calls that misbehave, and how
 */
record Defect(String check, String what, Map<String, Interceptor> calls) {
    Defect(String check, String what, String call, Interceptor interceptor) {
        this(check, what, Map.of(call, interceptor));
    }

    @Override
    public String toString() {
        return check + ": " + what;
    }
}
