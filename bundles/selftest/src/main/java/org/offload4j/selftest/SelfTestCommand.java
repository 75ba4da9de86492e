package org.offload4j.selftest;

import java.time.Duration;
import java.util.List;
import org.apache.felix.service.command.Descriptor;
import org.offload4j.ErrorCode;
import org.offload4j.Offload;
import org.offload4j.OffloadException;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The shell's {@code selftest}. */
@Component(
        service = SelfTestCommand.class,
        property = {"osgi.command.scope=offload", "osgi.command.function=selftest"})
public final class SelfTestCommand {
    /** The system property that sets each check's deadline, in milliseconds. */
    public static final String TIMEOUT_PROPERTY = "offload4j.selftest.timeout";

    /** The first check to need them pays for the device's start and for the compiler. */
    private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(60);

    private final Offload offload;

    @Activate
    public SelfTestCommand(@Reference Offload offload) {
        this.offload = offload;
    }

    @Descriptor("check that devices do what a backend must")
    public void selftest(@Descriptor("a backend's name, a device's id, or nothing for all") String... words) {
        if (words.length > 1) {
            throw new OffloadException(ErrorCode.INVALID_ARGUMENT, "too many arguments; usage: selftest [BACKEND]");
        }
        test(words.length == 0 ? Targets.all(offload) : Targets.named(offload, String.valueOf(words[0])));
    }

    private void test(List<String> deviceIds) {
        Suite suite = new Suite(offload, timeout());
        Report report = new Report(System.out, deviceIds);
        deviceIds.forEach(id -> suite.run(id, name -> true, report::add));
        report.finish();
    }

    private static Duration timeout() {
        String millis = System.getProperty(TIMEOUT_PROPERTY);
        if (millis == null) {
            return USUAL_TIMEOUT;
        }
        if (!millis.matches("[1-9][0-9]{0,11}")) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT,
                    TIMEOUT_PROPERTY + " must be a positive number of milliseconds, not '" + millis + "'");
        }
        return Duration.ofMillis(Long.parseLong(millis));
    }
}
