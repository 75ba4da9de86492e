package org.offload4j.benchmarks;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A Java program in a new JVM, which prints its time. It is for what happens too seldom for JMH. */
record Fresh(Class<?> main, List<String> arguments) implements Contender {
    @Override
    public double measure() throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        command.addAll(arguments);
        return Contender.lastNumber(Contender.run(new ProcessBuilder(command)));
    }
}
