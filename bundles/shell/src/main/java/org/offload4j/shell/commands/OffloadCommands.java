package org.offload4j.shell.commands;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.felix.service.command.CommandSession;
import org.apache.felix.service.command.Descriptor;
import org.offload4j.BackendInfo;
import org.offload4j.Backends;
import org.offload4j.Device;
import org.offload4j.Offload;
import org.offload4j.shell.Problems;
import org.offload4j.shell.run.KernelRun;
import org.offload4j.shell.run.RunRequest;

/**
 * The commands. Each takes any number of strings and counts them itself: Gogo then hands numbers over as they were
 * typed, and a wrong count gets a usage line instead of Gogo's list of Java types. They print to {@code System.out},
 * which Gogo redirects, because a returned value would not reach the file of {@code devices > file}.
 */
public final class OffloadCommands {
    public static final List<String> NAMES = List.of(
            "backends",
            "devices",
            "install",
            "uninstall",
            "start",
            "stop",
            "kill",
            "reload",
            "run",
            "compile",
            "inspect",
            "memory",
            "trim",
            "trace");

    private static final String JSON = "--json";

    private final RuntimeAccess runtime;
    private final TraceCommand trace = new TraceCommand();

    public OffloadCommands(RuntimeAccess runtime) {
        this.runtime = runtime;
    }

    @Descriptor("list the backends and their states")
    public void backends(@Descriptor("--json, or nothing") String... words) {
        operands(words, 0, "backends [--json]");
        List<BackendInfo> backends = runtime.offload().backends().list();
        System.out.println(wantsJson(words) ? JsonReports.backends(backends) : Reports.backends(backends));
    }

    @Descriptor("list the devices")
    public void devices(@Descriptor("--json, or nothing") String... words) {
        operands(words, 0, "devices [--json]");
        List<Device> devices = runtime.offload().devices();
        System.out.println(wantsJson(words) ? JsonReports.devices(devices) : Reports.devices(devices));
    }

    @Descriptor("install and start a backend")
    public void install(
            CommandSession session, @Descriptor("a jar, a URL or the name of a shipped backend") String... words) {
        expect(words, 1, 1, "install JAR|URL|NAME");
        Backends backends = runtime.offload().backends();
        String source = words[0];
        Path file = folder(session).resolve(source);
        boolean looksLikeFile = !source.matches("[A-Za-z][A-Za-z0-9+.-]*:.*") && source.matches(".*[./].*");
        boolean isFile = !runtime.shippedBackends().contains(source) && (looksLikeFile || Files.isRegularFile(file));
        System.out.println(Reports.state(isFile ? backends.install(file) : backends.install(source)));
    }

    @Descriptor("stop a backend and remove its code")
    public void uninstall(@Descriptor("the backend's name") String... words) {
        expect(words, 1, 1, "uninstall BACKEND");
        // File Install would take the file for installed, and could not deploy it again.
        runtime.deployedFile(words[0]).ifPresent(file -> {
            throw Problems.invalid(
                    "backend " + words[0] + " comes from the deploy folder; remove " + file + " to uninstall it");
        });
        runtime.offload().backends().uninstall(words[0]);
        printState(words[0]);
    }

    @Descriptor("start a backend")
    public void start(@Descriptor("the backend's name") String... words) {
        expect(words, 1, 1, "start BACKEND");
        System.out.println(Reports.state(runtime.offload().backends().start(words[0])));
    }

    @Descriptor("stop a backend: let its work end, revoke its handles and free its memory")
    public void stop(@Descriptor("the backend's name") String... words) {
        expect(words, 1, 1, "stop BACKEND");
        runtime.offload().backends().stop(words[0]);
        printState(words[0]);
    }

    @Descriptor("end the process of an isolated backend, and with that its kernels; it restarts")
    public void kill(@Descriptor("the backend's name") String... words) {
        expect(words, 1, 1, "kill BACKEND");
        runtime.offload().backends().kill(words[0]);
        // This waits for the restart.
        runtime.offload().devices();
        printState(words[0]);
    }

    @Descriptor("replace a backend's code, while its users keep their handles")
    public void reload(CommandSession session, @Descriptor(ReloadCommand.HELP) String... words) {
        new ReloadCommand(Stream.of(words).map(String::valueOf).toList(), folder(session))
                .run(runtime.offload().backends(), System.out);
    }

    @Descriptor("run a kernel, and print each buffer that is not const")
    public void run(CommandSession session, @Descriptor(RunRequest.HELP) String... words) {
        RunRequest request =
                RunRequest.parse(Stream.of(words).map(String::valueOf).toList(), folder(session));
        KernelRun.run(request, runtime.offload(), System.out, System.err);
    }

    @Descriptor("build a kernel source for several targets, into one file")
    public void compile(CommandSession session, @Descriptor(CompileCommand.HELP) String... words) {
        System.out.println(
                new CompileCommand(Stream.of(words).map(String::valueOf).toList(), folder(session))
                        .run(runtime.offload().images(), System.err));
    }

    @Descriptor("list the targets, kernels and globals of an image")
    public void inspect(CommandSession session, @Descriptor("a built image") String... words) {
        expect(words, 1, 1, "inspect FILE");
        System.out.println(Reports.images(
                runtime.offload().images().inspect(folder(session).resolve(words[0]))));
    }

    @Descriptor("show memory use, by device and by owner")
    public void memory(@Descriptor("a device, or nothing for all; --json") String... words) {
        List<Device> devices = chosenDevices(operands(words, 1, "memory [DEVICE] [--json]"));
        System.out.println(wantsJson(words) ? JsonReports.memory(devices) : MemoryReport.of(devices));
    }

    @Descriptor("record calls, the work of each queue and lifecycle steps, as a Chrome trace")
    public void trace(CommandSession session, @Descriptor("start, or stop FILE") String... words) {
        boolean stop = words.length > 0 && "stop".equals(words[0]);
        expect(words, stop ? 2 : 1, stop ? 2 : 1, TraceCommand.USAGE);
        if (!stop && !words[0].equals("start")) {
            throw Problems.invalid("unknown action " + words[0] + "; usage: " + TraceCommand.USAGE);
        }
        System.out.println(stop ? trace.stop(folder(session).resolve(words[1])) : trace.start(runtime.offload()));
    }

    @Descriptor("give cached memory back to the driver")
    public void trim(@Descriptor("a device, or nothing for all") String... words) {
        expect(words, 0, 1, "trim [DEVICE]");
        for (Device device : chosenDevices(words)) {
            System.out.println(device.id() + " released " + Reports.size(device.trim()));
        }
    }

    private List<Device> chosenDevices(String[] words) {
        Offload offload = runtime.offload();
        return words.length == 0 ? offload.devices() : List.of(offload.device(words[0]));
    }

    private void printState(String name) {
        System.out.println(runtime.offload().backends().list().stream()
                .filter(backend -> backend.name().equals(name))
                .map(Reports::state)
                .findFirst()
                .orElse(name + " is uninstalled"));
    }

    /** Empty until {@code cd} is used, so that messages name a file as it was typed. */
    private static Path folder(CommandSession session) {
        Path here = Path.of("");
        return session.currentDir().equals(here.toAbsolutePath()) ? here : session.currentDir();
    }

    private static boolean wantsJson(String[] words) {
        return Arrays.asList(words).contains(JSON);
    }

    /** The words other than {@code --json}. */
    private static String[] operands(String[] words, int most, String usage) {
        String[] others = Stream.of(words)
                .map(String::valueOf)
                .filter(word -> !word.equals(JSON))
                .toArray(String[]::new);
        for (String word : others) {
            if (word.startsWith("-")) {
                throw Problems.invalid("unknown option " + word + "; usage: " + usage);
            }
        }
        expect(others, 0, most, usage);
        return others;
    }

    private static void expect(String[] words, int least, int most, String usage) {
        if (words.length < least || words.length > most) {
            String problem = words.length < least ? "an argument is missing" : "too many arguments";
            throw Problems.invalid(problem + "; usage: " + usage);
        }
        // Gogo turns the word null into a null.
        for (int i = 0; i < words.length; i++) {
            words[i] = String.valueOf(words[i]);
        }
    }
}
