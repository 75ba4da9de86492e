package org.offload4j.runtime.image;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BestImageTest {
    private static final ImageFile FILE = new ImageFile(
            "all.bin",
            Stream.of(
                            new Target.Cpu("x86_64", List.of("avx2")),
                            new Target.Cpu("x86_64", List.of("avx2", "avx512f")),
                            new Target.Nvidia(75, "", true),
                            new Target.Nvidia(86, "", true),
                            new Target.Nvidia(80, "", false),
                            new Target.Nvidia(90, "a", true),
                            new Target.Nvidia(100, "f", true),
                            new Target.Nvidia(120, "a", false),
                            new Target.Amd("gfx90a"),
                            new Target.Amd("gfx90a:xnack+"),
                            new Target.Amd("gfx942:sramecc+"),
                            new Target.Amd("gfx11-generic"),
                            new Target.Amd("gfx1100"),
                            new Target.Unusable("ve (not linked)"))
                    .map(target -> new Image(target, new byte[0], Map.of(), Map.of(), Set.of()))
                    .toList());

    @ParameterizedTest
    @CsvSource({
        "sm_75,sm_75 PTX",
        "sm_80,sm_80 cubin",
        "sm_89,sm_80 cubin",
        "sm_90,sm_90a PTX",
        "sm_103,sm_100f PTX",
        "sm_120,sm_120a cubin",
        "sm_121,sm_86 PTX",
        "gfx90a:sramecc+:xnack-,gfx90a",
        "gfx90a:sramecc+:xnack+,gfx90a:xnack+",
        "gfx1100,gfx1100",
        "gfx1151,gfx11-generic"
    })
    void aGpuGetsTheClosest(String architecture, String expected) {
        assertThat(FILE.bestFor("gpu:0", architecture, Set.of()).target().name())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sm_70", "gfx906", "gfx942:sramecc-:xnack-", "ve", "aarch64"})
    void aRefusalNamesBothSides(String architecture) {
        assertThatThrownBy(() -> FILE.bestFor("d:0", architecture, Set.of()))
                .hasMessageContainingAll("all.bin was built for x86_64, sm_75 PTX", "gfx90a", "ve (not linked)")
                .hasMessageEndingWith("d:0 needs " + architecture);
    }

    @Test
    void aCpuGetsTheMostFeaturesThatItHas() {
        assertThat(FILE.bestFor("host:0", "x86_64", Set.of("avx2", "avx512f"))
                        .info()
                        .cpuFeatures())
                .hasSize(2);
        assertThat(FILE.bestFor("host:0", "x86_64", Set.of("avx2")).info().cpuFeatures())
                .containsExactly("avx2");
        assertThatThrownBy(() -> FILE.bestFor("host:0", "x86_64", Set.of("avx512f")))
                .hasMessageContaining("x86_64 with avx2,");
    }
}
