package org.offload4j.runtime.compile;

/** The machine that the tests run on. */
public final class Hosts {
    public static final String ARCHITECTURE = System.getProperty("os.arch").replace("amd64", "x86_64");

    private Hosts() {}
}
