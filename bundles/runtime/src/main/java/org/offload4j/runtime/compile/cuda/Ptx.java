package org.offload4j.runtime.compile.cuda;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.offload4j.ErrorCode;
import org.offload4j.OffloadException;

/** Checks the PTX that any compiler has written, and sets its version. */
public final class Ptx {
    public static final int LAST_SM_OF_USUAL_VERSION = 90;

    private static final int USUAL_VERSION = 78;
    private static final Map<Integer, Integer> LATER_VERSIONS =
            Map.of(88, 90, 100, 86, 101, 86, 103, 88, 110, 90, 120, 87, 121, 88);

    private static final Pattern VERSION = Pattern.compile("(?m)^\\.version (\\d+)\\.(\\d)");
    private static final Pattern EXTERNAL = Pattern.compile(
            "\\.extern \\.(?:func\\s+(?:\\([^)]*\\)\\s*)?|global\\s+(?:[.\\d]\\w*\\s+)*+)(?:_ZN10offload__c(\\d+))?([\\w$]+)");
    private static final Set<String> FROM_THE_DRIVER = Set.of("malloc", "free", "vprintf", "__assertfail");

    private Ptx() {}

    /** A driver refuses PTX that is newer than itself, so each GPU gets the oldest version that knows it. */
    public static int versionFor(String target) {
        return Math.max(
                LATER_VERSIONS.getOrDefault(Integer.parseInt(target.replaceAll("\\D", "")), USUAL_VERSION),
                target.endsWith("f") ? 88 : target.endsWith("a") ? 80 : 0);
    }

    /** NVIDIA's compilers write their own version whatever the code needs, and a toolkit is often newer than the driver. */
    public static String withOldestVersion(String ptx, String target) {
        return VERSION.matcher(ptx).replaceFirst(given -> {
            int version = Math.min(Integer.parseInt(given.group(1) + given.group(2)), versionFor(target));
            return ".version " + version / 10 + "." + version % 10;
        });
    }

    /** PTX is not linked, so a missing name would otherwise be noticed only on the GPU's machine. */
    public static void checkDefined(String ptx, String file) {
        EXTERNAL.matcher(ptx)
                .results()
                .map(name -> name.group(1) == null
                        ? name.group(2)
                        : name.group(2).substring(0, Integer.parseInt(name.group(1))))
                .filter(name -> !FROM_THE_DRIVER.contains(name))
                .findFirst()
                .ifPresent(name -> {
                    throw new OffloadException(
                            ErrorCode.COMPILE_FAILED, file + " did not compile: undefined reference to " + name);
                });
    }
}
