package org.offload4j.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.compatibility.PackageChange.Verdict;

class PackageChangeTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @ProviderType public interface T | void a(); | void a();                     | 1.0.0 | UNCHANGED
            @ProviderType public interface T | void a(); | void a(); void b();           | 1.1.0 | COMPATIBLE
            @ProviderType public interface T | void a(); | void a(); void b();           | 1.0.0 | NEEDS_VERSION
            @ProviderType public interface T | void a(); | int a();                      | 1.1.0 | BROKEN
            @ProviderType public interface T | void a(); | ''                            | 2.0.0 | BROKEN
            @ConsumerType public interface T | void a(); | void a(); void b();           | 1.1.0 | BROKEN
            @ConsumerType public interface T | void a(); | void a(); default void b() {} | 1.1.0 | COMPATIBLE
            public abstract class T          | ''        | protected abstract void b();  | 1.1.0 | BROKEN
            public abstract class T          | ''        | private void b() {}           | 1.0.0 | UNCHANGED
            @ProviderType public abstract class T | ''   | protected abstract void b();  | 1.1.0 | COMPATIBLE
            public class T                   | public final void a() {} | public void a() {} | 1.1.0 | COMPATIBLE
            public class T                   | public void a() {} | public final void a() {} | 1.1.0 | BROKEN
            public enum T                    | A, B      | A                             | 1.1.0 | BROKEN
            """)
    void judgesAChangeByWhoImplementsTheType(String type, String before, String after, String version, Verdict verdict)
            throws Exception {
        Path earlier = bundle("earlier", type + " {" + before + "}", "p;version=1.0.0");
        Path current = bundle("current", type + " {" + after + "}", "p;version=" + version);
        assertThat(between(earlier, current)).extracting(PackageChange::verdict).containsExactly(verdict);
    }

    @ParameterizedTest
    @CsvSource({"p;version=1.0.0, q, BROKEN", "q, p;version=1.0.0, COMPATIBLE"})
    void aPackageMayComeButNotGo(String before, String after, Verdict verdict) throws Exception {
        String type = "public class T {}";
        assertThat(between(bundle("earlier", type, before), bundle("current", type, after)))
                .filteredOn(change -> change.name().equals("p"))
                .extracting(PackageChange::verdict)
                .containsExactly(verdict);
    }

    /** The earlier API goes through its text, as that of a release does. */
    private static List<PackageChange> between(Path earlier, Path current) throws Exception {
        return PackageChange.between(ApiText.read(ApiText.write(Api.of(List.of(earlier)))), Api.of(List.of(current)));
    }

    @Test
    void theTextKeepsAConstantThatLooksLikeItsOwnSyntax() throws Exception {
        Path jar = bundle(
                "odd",
                "public interface T { String S = \"a; b\\n\\\\ [minor]\"; String EMPTY = \"\"; }",
                "p;version=1");
        assertThat(between(jar, jar)).extracting(PackageChange::verdict).containsExactly(Verdict.UNCHANGED);
    }

    private Path bundle(String name, String type, String exports) throws IOException {
        Path source = Files.writeString(
                folder.resolve("T.java"), "package p; import org.osgi.annotation.versioning.*; " + type);
        Path manifest = Files.writeString(
                folder.resolve("manifest"),
                "Bundle-ManifestVersion: 2\nBundle-SymbolicName: p\nBundle-Version: 1\nExport-Package: " + exports
                        + "\n");
        Path classes = folder.resolve(name);
        Path jar = folder.resolve(name + ".jar");
        run("javac", "-proc:none", "-d", classes, source);
        run("jar", "--create", "--file", jar, "--manifest", manifest, "-C", classes, ".");
        return jar;
    }

    private static void run(String tool, Object... arguments) {
        String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
        assertThat(ToolProvider.findFirst(tool).orElseThrow().run(System.out, System.err, words))
                .isZero();
    }
}
