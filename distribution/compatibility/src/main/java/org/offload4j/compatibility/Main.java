package org.offload4j.compatibility;

import java.nio.file.Path;

/** Takes pairs of an earlier bundle and the current one, and fails unless every exported package is compatible. */
public final class Main {
    private Main() {}

    public static void main(String[] jars) throws Exception {
        boolean compatible = true;
        for (int i = 0; i < jars.length; i += 2) {
            for (PackageChange change : PackageChange.between(Path.of(jars[i]), Path.of(jars[i + 1]))) {
                System.out.print(change.describe());
                compatible &= change.verdict().passes();
            }
        }
        System.exit(compatible ? 0 : 1);
    }
}
