package org.offload4j.compatibility;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * {@code describe FILE JAR...} writes the API of bundles to a file. {@code compare FILE JAR...} fails unless bundles
 * are compatible with the API in such a file.
 */
public final class Main {
    private Main() {}

    public static void main(String[] arguments) throws Exception {
        Path file = Path.of(arguments[1]);
        Api api = Api.of(Stream.of(arguments).skip(2).map(Path::of).toList());
        switch (arguments[0]) {
            case "describe" -> Files.write(file, ApiText.write(api));
            case "compare" -> {
                List<PackageChange> changes = PackageChange.between(ApiText.read(Files.readAllLines(file)), api);
                changes.forEach(change -> System.out.print(change.describe()));
                System.exit(changes.stream().allMatch(change -> change.verdict().passes()) ? 0 : 1);
            }
            default -> throw new IllegalArgumentException("unknown command " + arguments[0]);
        }
    }
}
