package org.offload4j.compatibility;

import aQute.bnd.differ.Baseline;
import aQute.bnd.differ.DiffPluginImpl;
import aQute.bnd.osgi.Instructions;
import aQute.bnd.osgi.Processor;
import aQute.bnd.service.diff.Delta;
import aQute.bnd.service.diff.Diff;
import aQute.bnd.service.diff.Type;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What has happened to one exported package. bnd judges each difference, by who implements the type: a type that is
 * marked as a provider type may gain abstract methods, and any other may not.
 *
 * @param neededVersion the least version that the package may have now
 */
record PackageChange(String name, Verdict verdict, String neededVersion, List<String> differences) {
    enum Verdict {
        UNCHANGED,
        COMPATIBLE,
        /** Without a higher version, OSGi would wire new code to the old package. */
        NEEDS_VERSION,
        /** No version makes up for this, because what has been released is kept working. */
        BROKEN;

        boolean passes() {
            return this == UNCHANGED || this == COMPATIBLE;
        }
    }

    static List<PackageChange> between(Api earlier, Api current) throws Exception {
        try (Processor reporter = new Processor()) {
            return new Baseline(reporter, new DiffPluginImpl())
                            .baseline(
                                    current.tree(),
                                    current.exports(),
                                    earlier.tree(),
                                    earlier.exports(),
                                    new Instructions())
                            .stream()
                            .map(PackageChange::of)
                            .sorted(Comparator.comparing(PackageChange::name))
                            .toList();
        }
    }

    private static PackageChange of(Baseline.Info info) {
        // bnd counts a changed version as a difference too, which says nothing of the code.
        List<Diff> types = info.packageDiff.getChildren().stream()
                .filter(child -> child.getType() != Type.VERSION && differs(child))
                .map(Diff.class::cast)
                .toList();
        Verdict verdict;
        if (types.stream().anyMatch(PackageChange::isBroken)) {
            verdict = Verdict.BROKEN;
        } else if (info.mismatch) {
            verdict = Verdict.NEEDS_VERSION;
        } else {
            verdict = types.isEmpty() ? Verdict.UNCHANGED : Verdict.COMPATIBLE;
        }
        return new PackageChange(
                info.packageName,
                verdict,
                String.valueOf(info.suggestedVersion),
                types.stream().flatMap(type -> lines(type, "  ")).toList());
    }

    private static boolean isBroken(Diff type) {
        return switch (type.getDelta()) {
            case MAJOR, REMOVED -> true;
            case ADDED -> false;
            // bnd lets any class gain an abstract method, but backends extend the SPI's classes.
            default ->
                type.getType() == Type.CLASS
                        && type.get("org.osgi.annotation.versioning.ProviderType") == null
                        && type.getChildren().stream().anyMatch(PackageChange::isNewlyAbstract);
        };
    }

    private static boolean isNewlyAbstract(Diff member) {
        Diff modifier = member.get("abstract");
        return modifier != null && modifier.getDelta() == Delta.ADDED;
    }

    private static boolean differs(Diff diff) {
        return diff.getDelta() != Delta.UNCHANGED && diff.getDelta() != Delta.IGNORED;
    }

    private static Stream<String> lines(Diff diff, String indent) {
        String line = indent + (diff.getDelta() + " " + diff.getType()).toLowerCase(Locale.ROOT) + " " + diff.getName();
        if (diff.getDelta() == Delta.ADDED || diff.getDelta() == Delta.REMOVED) {
            return Stream.of(line);
        }
        return Stream.concat(
                Stream.of(line),
                diff.getChildren().stream()
                        .filter(PackageChange::differs)
                        .flatMap(child -> lines(child, indent + "  ")));
    }

    String describe() {
        String summary = switch (verdict) {
            case UNCHANGED -> "unchanged";
            case COMPATIBLE -> "compatible";
            case NEEDS_VERSION -> "compatible, but its @Version must be at least " + neededVersion;
            case BROKEN -> "BROKEN";
        };
        return Stream.concat(Stream.of(name + ": " + summary), differences.stream())
                .collect(Collectors.joining("\n", "", "\n"));
    }
}
