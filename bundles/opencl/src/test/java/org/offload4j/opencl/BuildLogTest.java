package org.offload4j.opencl;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BuildLogTest {
    @Test
    void aLinkersComplaintIsTheReason() {
        assertThat(BuildLog.explain("Error(s) while linking: \nCannot find symbol f in kernel library\n", ""))
                .startsWith("the source did not compile: Cannot find symbol f");
    }

    @Test
    void nvidiasLinesAndOurPrefixBecomeTheSourcesOwn() {
        String source = "int a;\n#line 7 \"k.c\"\nint b;\nfloat offload__c_half = oops;\n";
        String log = "<kernel>:1:5: note: here\n<kernel>:4:7: error: bad 'offload__c_half'\n";
        assertThat(BuildLog.explain(log, source).lines())
                .containsExactly(
                        "the source did not compile: k.c:8:7: error: bad 'half'",
                        "<kernel>:1:5: note: here",
                        "k.c:8:7: error: bad 'half'");
    }
}
