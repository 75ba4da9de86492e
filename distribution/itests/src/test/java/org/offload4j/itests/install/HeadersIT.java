package org.offload4j.itests.install;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.offload4j.itests.support.Checkout;

/** What a resolver or an IDE reads about the bundles. */
class HeadersIT {
    private static final String OUR_SERVICE = "objectClass=(org[.]offload4j[^)]*)";

    @Test
    void everyBundleStatesItsNeedsAndAnotherMeetsThem(@TempDir Path folder) throws IOException {
        List<Path> bundles;
        try (Stream<Path> files = Files.list(Archive.unpack(folder).file("bundles"))) {
            bundles = files.filter(Files::isRegularFile).toList();
        }
        StringBuilder provided = new StringBuilder();
        StringBuilder required = new StringBuilder();
        for (Path bundle : bundles) {
            try (JarFile jar = new JarFile(bundle.toFile())) {
                Attributes headers = jar.getManifest().getMainAttributes();
                String needs = headers.getValue("Require-Capability");
                assertThat(needs).as("%s", bundle).contains("(&(osgi.ee=JavaSE)(version=25))");
                assertThat(needs.contains("(osgi.extender=osgi.component)"))
                        .as("%s needs SCR", bundle)
                        .isEqualTo(headers.getValue("Service-Component") != null);
                assertThat(headers.getValue("Bundle-License")).startsWith("Apache-2.0");
                assertThat(jar.getEntry("META-INF/LICENSE")).isNotNull();
                required.append(needs);
                provided.append(Objects.toString(headers.getValue("Provide-Capability"), ""));
            }
        }
        assertThat(Pattern.compile(OUR_SERVICE).matcher(required).results().map(service -> service.group(1)))
                .contains("org.offload4j.Offload", "org.offload4j.spi.DeviceRegistry", "org.offload4j.host.HostPlugin")
                .allSatisfy(service -> assertThat(provided).contains("objectClass:List<String>=\"" + service + '"'));
    }

    @ParameterizedTest
    @CsvSource({"api-bundle, org/offload4j/Offload", "bundles/host, org/offload4j/host/HostPlugin"})
    @DisabledIfSystemProperty(named = "quick", matches = ".*", disabledReason = "a quick build attaches nothing")
    void sourcesAndJavadocAreAttached(String module, String type) throws IOException {
        String stem = Checkout.jar(module).toString().replaceFirst("[.]jar$", "");
        try (JarFile sources = new JarFile(stem + "-sources.jar");
                JarFile javadoc = new JarFile(stem + "-javadoc.jar")) {
            assertThat(sources.getEntry(type + ".java")).isNotNull();
            assertThat(javadoc.getEntry(type + ".html")).isNotNull();
        }
    }
}
