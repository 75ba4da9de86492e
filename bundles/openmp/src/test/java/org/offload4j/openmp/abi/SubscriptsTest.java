package org.offload4j.openmp.abi;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SubscriptsTest {
    @Test
    void cutsOnlyAtTheColonsOfASection() {
        assertThat(Subscripts.of("p[3].m[i][1:n[0]:2]")).hasToString("[[i], [1, n[0], 2]]");
        assertThat(Subscripts.of("a[c ? 1 : 0][c ? 1 : 0:(d ? 2 : 3)]"))
                .hasToString("[[c ? 1 : 0], [c ? 1 : 0, (d ? 2 : 3)]]");
        assertThat(Subscripts.of("a[ns::k][0::n][::2]")).hasToString("[[ns.k], [0, , n], [, , 2]]");
        assertThat(Subscripts.of("unnamed data")).isEmpty();
    }
}
