package org.offload4j.ve;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.spi.BackendUnavailableException;

/** Finds the cards, which the library cannot list, in {@code /dev} and {@code /sys}. */
final class Nodes {
    private static final int USUAL_HUGE_PAGES = 16;

    /** The class of VE10 and VE20 cards. A driver from before the VE30 reports none. */
    private static final String FIRST_GENERATION = "ve1";

    /**
     * A card that is online.
     *
     * @param argument what creates a process on it: its slot or, under a job scheduler, its place in the granted list
     */
    record Node(int argument, DeviceInfo info) {}

    private final Path root;
    private final Map<String, String> environment;

    Nodes(Path root, Map<String, String> environment) {
        this.root = root;
        this.environment = environment;
    }

    List<Node> find() throws BackendUnavailableException {
        String granted = environment.getOrDefault("_VENODELIST", "").strip();
        if (!granted.matches("(\\d{1,4}\\s*)*+")) {
            throw new BackendUnavailableException("_VENODELIST is not a list of node numbers: " + granted);
        }
        List<Integer> slots = granted.isEmpty()
                ? devices("veslot")
                        .map(name -> Integer.parseInt(name.substring("veslot".length())))
                        .sorted()
                        .toList()
                : Stream.of(granted.split("\\s+", -1)).map(Integer::parseInt).toList();
        List<Node> nodes = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        for (int i = 0; i < slots.size(); i++) {
            try {
                nodes.add(new Node(granted.isEmpty() ? slots.get(i) : i, describe(slots.get(i))));
            } catch (IOException | NumberFormatException e) {
                problems.add("node " + slots.get(i) + ": " + (e instanceof FileSystemException ? "cannot read " : "")
                        + e.getMessage());
            }
        }
        if (nodes.isEmpty()) {
            throw new BackendUnavailableException(
                    slots.isEmpty()
                            ? "there is no Vector Engine: " + root.resolve("dev") + " has no veslot"
                            : "no node can be used: " + String.join("; ", problems));
        }
        checkHugePages();
        return nodes;
    }

    private DeviceInfo describe(int slot) throws IOException {
        Path facts = root.resolve("sys/class/ve").resolve(deviceOf(slot));
        if (!read(facts, "os_state").equals("0")) {
            throw new IOException("it is offline");
        }
        String generation =
                Files.exists(facts.resolve("ve_arch_class")) ? read(facts, "ve_arch_class") : FIRST_GENERATION;
        return new DeviceInfo(
                "NEC " + generation.toUpperCase(Locale.ROOT) + ", model " + read(facts, "model"),
                "slot " + slot,
                DeviceInfo.Type.VECTOR_ENGINE,
                generation.equals(FIRST_GENERATION) ? "ve" : generation,
                Long.bitCount(Long.decode(read(facts, "cores_enable"))),
                Long.parseLong(read(facts, "memory_size")) << 30,
                Set.of(Capability.GLOBALS, Capability.HEAP));
    }

    /** Slot N need not be veN. It is a link to its device, or another node with the same device number. */
    private String deviceOf(int slot) throws IOException {
        Path target = root.resolve("dev/veslot" + slot).toRealPath();
        String name = String.valueOf(target.getFileName());
        for (String device :
                name.matches("ve\\d+") ? List.of(name) : devices("ve").toList()) {
            if (Files.getAttribute(target, "unix:rdev")
                    .equals(Files.getAttribute(target.resolveSibling(device), "unix:rdev"))) {
                return device;
            }
        }
        throw new IOException("its slot leads to no device");
    }

    /** Without them the library only fails to create a process. */
    private void checkHugePages() throws BackendUnavailableException {
        String threads = environment.getOrDefault("VE_OMP_NUM_THREADS", "").strip();
        int needed = threads.matches("\\d{1,4}") ? 4 * Integer.parseInt(threads) : USUAL_HUGE_PAGES;
        long available = number("proc/meminfo", "HugePages_Free:") + number("proc/sys/vm/nr_overcommit_hugepages", "");
        if (available < needed) {
            throw new BackendUnavailableException("a card needs " + needed + " free huge pages, and there are "
                    + available + "; raise vm.nr_hugepages");
        }
    }

    private long number(String file, String label) {
        try (Stream<String> lines = Files.lines(root.resolve(file))) {
            return lines.filter(line -> line.matches(label + "\\s*\\d{1,15}"))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
                    .sum();
        } catch (IOException | UncheckedIOException e) {
            return 0;
        }
    }

    private Stream<String> devices(String prefix) {
        return Stream.ofNullable(root.resolve("dev").toFile().list())
                .flatMap(Stream::of)
                .filter(name -> name.matches(prefix + "\\d{1,4}"));
    }

    private static String read(Path folder, String file) throws IOException {
        return Files.readString(folder.resolve(file)).strip();
    }
}
