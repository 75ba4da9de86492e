package org.offload4j.launcher;

import static java.util.Map.entry;

import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;
import org.offload4j.internal.SettingSearch;
import org.offload4j.spi.Setting;
import org.osgi.framework.Constants;

/**
 * A program that runs inside the container.
 *
 * @param name the name of its {@link java.util.spi.ToolProvider} service
 * @param backends the shipped backends that it needs
 * @param bundles the other shipped bundles that it needs, in the order in which they start
 * @param settings the framework properties that it needs
 * @param console the console, if it is to run beside the program
 * @param use what its container is for
 */
record Tool(
        String name,
        List<String> backends,
        List<String> bundles,
        Map<String, String> settings,
        @Nullable WebConsole console,
        Container.Use use) {
    private static final String DEPLOY_FOLDER = "offload4j.deploy";

    /** JLine is on the class path, because as a bundle it cannot find its terminal providers. */
    private static final String JLINE_PACKAGES = Stream.of(
                    "builtins", "reader", "reader.impl", "terminal", "terminal.impl", "utils")
            .map(name -> "org.jline." + name + ";version=3.30.6")
            .collect(Collectors.joining(","));

    private static final List<String> SHELL = List.of(
            "org.apache.felix.log",
            "org.apache.felix.configadmin",
            "org.apache.felix.metatype",
            "org.apache.felix.gogo.runtime",
            "org.apache.felix.gogo.command",
            "offload4j-shell",
            "offload4j-selftest",
            "offload4j-openmp");

    private static final List<String> BRIEF_COMMANDS = List.of("run", "compile", "inspect", "devices", "backends");

    private Tool(String name, List<String> bundles, Map<String, String> settings) {
        this(name, bundles, settings, Container.Use.COMMAND);
    }

    private Tool(String name, List<String> bundles, Map<String, String> settings, Container.Use use) {
        this(name, ShippedBundles.BACKENDS, bundles, settings, null, use);
    }

    /** An application's container, which has a shell only if an operator is to reach it. */
    static Tool application() {
        Tool base = hasSocket()
                ? new Tool(
                        "",
                        SHELL,
                        Map.of(Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA, JLINE_PACKAGES),
                        Container.Use.APPLICATION)
                : new Tool("", List.of(), Map.of(), Container.Use.APPLICATION);
        return base.monitoredIfSet();
    }

    private Tool monitoredIfSet() {
        Optional<Setting> port = consolePort();
        if (port.isPresent()) {
            return monitored(WebConsole.ofApplication(port.get()));
        }
        Optional<Setting> jmx = SettingSearch.find("jmx", "OFFLOAD_JMX");
        return jmx.isPresent() && isOn(jmx.get()) ? monitored(null) : this;
    }

    static Tool console(List<String> words) {
        Tool shell = shell();
        return new Tool("console", shell.bundles(), shell.settings())
                .monitored(WebConsole.ofCommand(words, consolePort()));
    }

    private Tool monitored(@Nullable WebConsole withConsole) {
        return new Tool(name, backends, with(bundles, "offload4j-monitor"), settings, withConsole, use);
    }

    private static boolean hasSocket() {
        return SettingSearch.find("socket", "OFFLOAD_SOCKET").isPresent();
    }

    private static Optional<Setting> consolePort() {
        return SettingSearch.find("console.port", "OFFLOAD_CONSOLE_PORT");
    }

    private static boolean isOn(Setting setting) {
        try {
            return SettingSearch.flag(setting.text());
        } catch (IllegalArgumentException e) {
            throw new OffloadException(
                    ErrorCode.INVALID_ARGUMENT, setting.source() + " is " + setting.text() + ": " + e.getMessage());
        }
    }

    static Tool demo() {
        Tool base = application();
        return new Tool(
                "demo",
                base.backends(),
                with(base.bundles(), "offload4j-examples"),
                base.settings(),
                base.console(),
                Container.Use.COMMAND);
    }

    /** The report's own process has no backend, so that no driver can crash or hang it. */
    static Tool report() {
        return new Tool("report", List.of(), List.of("offload4j-report"), Map.of(), null, Container.Use.COMMAND);
    }

    /** A process that the report starts for one of its parts. */
    static Tool reportPart() {
        return new Tool("report-part", report().bundles(), Map.of());
    }

    /** For a command line. Most of the shell's bundles take long to start, and mean nothing to a brief command. */
    static Tool forCommand(List<String> words) {
        Tool shell = shell();
        // Any other command would compete for the port with the application whose settings it shares.
        if (words.getFirst().equals("shell")) {
            return shell.monitoredIfSet();
        }
        boolean brief = BRIEF_COMMANDS.contains(words.getFirst())
                && !words.contains("--help")
                && !hasSocket()
                && nothingIsDeployed();
        return brief
                ? new Tool(
                        shell.name(),
                        List.of("org.apache.felix.gogo.runtime", "offload4j-shell"),
                        shell.settings(),
                        Container.Use.FIXED)
                : shell;
    }

    private static boolean nothingIsDeployed() {
        String[] files = deployFolder().toFile().list();
        return files == null || Stream.of(files).allMatch("README.txt"::equals);
    }

    private static Path deployFolder() {
        return Path.of(System.getProperty(DEPLOY_FOLDER, "deploy"));
    }

    private static Tool shell() {
        Map<String, String> settings = new HashMap<>(deploySettings());
        settings.put(Constants.FRAMEWORK_SYSTEMPACKAGES_EXTRA, JLINE_PACKAGES);
        // SCR would print stack traces; backends and scr:info give the reasons.
        settings.put("ds.log.enabled", "false");
        return new Tool("shell", with(SHELL, "org.apache.felix.fileinstall"), settings);
    }

    Container startContainer() {
        List<URL> extras =
                new ArrayList<>(bundles.stream().map(ShippedBundles::url).toList());
        Map<String, String> properties = new HashMap<>(settings);
        if (console != null) {
            extras.add(console.bundle());
            properties.putAll(console.properties());
        }
        return Container.start(backends, console == null ? List.of() : console.libraries(), extras, properties, use);
    }

    private static List<String> with(List<String> bundles, String last) {
        return Stream.concat(bundles.stream(), Stream.of(last)).toList();
    }

    private static Map<String, String> deploySettings() {
        Path folder = deployFolder();
        if (Files.exists(folder) && !Files.isDirectory(folder)) {
            System.err.println("offload: nothing is deployed, because " + folder + " is not a folder");
            folder = folder.resolve("none");
        }
        return Map.ofEntries(
                entry(DEPLOY_FOLDER, folder.toString()),
                // By reference, because File Install would split the path at commas.
                entry("felix.fileinstall.dir", "${" + DEPLOY_FOLDER + "}"),
                entry("felix.fileinstall.filter", "[^.].*[.](jar|cfg)"),
                entry("felix.fileinstall.enableConfigSave", "false"),
                entry("felix.fileinstall.subdir.mode", "skip"),
                entry("felix.fileinstall.noInitialDelay", "true"),
                // Polling also notices a folder that is made later.
                entry("felix.fileinstall.disableNio2", "true"),
                entry("felix.fileinstall.poll", "500"),
                // It writes nothing there for plain jars, but would make a folder of its own.
                entry("felix.fileinstall.tmpdir", System.getProperty("java.io.tmpdir")),
                // Or else a bundle that exports a logging package would restart SCR, and every component with it.
                entry("felix.fileinstall.optionalImportRefreshScope", "managed"),
                entry("felix.fileinstall.log.level", "2"));
    }
}
