package org.offload4j.itests.install;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.offload4j.itests.support.Checkout;

class BackendImportsIT {
    @ParameterizedTest
    @ValueSource(strings = {"host", "opencl", "cuda", "amdgpu", "ve"})
    void aBackendImportsOnlyTheApiAndExportsNothing(String backend) throws IOException {
        try (JarFile jar = new JarFile(Checkout.shipped("offload4j-" + backend).toFile())) {
            classes()
                    .should()
                    .onlyDependOnClassesThat()
                    .resideInAnyPackage(
                            "org.offload4j." + backend,
                            "org.offload4j",
                            "org.offload4j.spi",
                            "org.osgi..",
                            "org.jspecify..",
                            "java..")
                    .check(new ClassFileImporter().importJar(jar));
            assertThat(jar.getManifest().getMainAttributes()).doesNotContainKey(new Attributes.Name("Export-Package"));
        }
    }
}
