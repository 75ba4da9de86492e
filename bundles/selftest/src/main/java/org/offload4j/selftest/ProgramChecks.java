package org.offload4j.selftest;

import java.util.List;
import org.offload4j.Capability;
import org.offload4j.DeviceBuffer;
import org.offload4j.DeviceQueue;
import org.offload4j.Grid;
import org.offload4j.Program;
import org.offload4j.selftest.Images.Source;

/** Loading and unloading images, and their variables. */
final class ProgramChecks {
    static final List<Check> ALL = List.of(
            Check.of("program.kernels", ProgramChecks::kernels),
            Check.of("program.unload", ProgramChecks::unload),
            Check.needing(Capability.GLOBALS, "program.globals", ProgramChecks::globals),
            Check.needing(Capability.GLOBALS, "program.separate", ProgramChecks::separateLoads));

    private static final int FIRST_COUNT = 7;
    private static final int[] PRIMES = {2, 3, 5, 7};

    private ProgramChecks() {}

    private static void kernels(Fixture fixture) {
        Program program = fixture.load(Source.KERNELS);
        // All are looked up before one runs, so a driver that keeps only the latest shows.
        program.kernelNames().forEach(program::kernel);
        String parameters = program.kernel("add").parameters().toString();
        Expect.that(
                parameters.equals("[long n, const unsigned int *x, unsigned int *y]"),
                "the parameters of add are " + parameters);
        expectWorking(fixture.newQueue(), program);
    }

    private static void unload(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Program kept = fixture.load(Source.KERNELS);
        for (int round = 0; round < 8; round++) {
            try (Program program = fixture.load(Source.KERNELS)) {
                expectWorking(queue, program);
            }
            expectWorking(queue, kept);
        }
        SlowStore store = fixture.slowStoreOf(kept);
        store.launchOn(queue);
        kept.close();
        store.expectStored("after its program was closed", queue);
    }

    private static void expectWorking(DeviceQueue queue, Program program) {
        int start = Samples.value();
        DeviceBuffer<int[]> hash = queue.upload(new int[] {start});
        queue.launch(program.kernel("append"), Grid.of(1), hash, 5);
        Expect.equal("the result of the kernel append", Samples.appended(start, 5), queue.download(hash)[0]);
    }

    private static void globals(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Program program = fixture.load(Source.GLOBALS);
        DeviceBuffer<int[]> counter = program.global("counter", int[].class);
        DeviceBuffer<int[]> zeroed = program.global("zeroed", int[].class);
        Expect.equal("an initialised global", FIRST_COUNT, queue.download(counter)[0]);
        Expect.same("a global with no initialiser", new int[4], queue.download(zeroed));
        Expect.same("a constant", PRIMES, queue.download(program.global("primes", int[].class)));

        queue.upload(new int[] {100}, counter);
        queue.fill(zeroed, -1);
        queue.launch(program.kernel("advance"), Grid.of(1), 2);
        DeviceBuffer<int[]> copy = fixture.device().allocate(int[].class, 4);
        queue.copy(zeroed, copy);
        Expect.same("a global that a kernel wrote", new int[] {-1, -1, 100 + PRIMES[2], -1}, queue.download(copy));
    }

    private static void separateLoads(Fixture fixture) {
        DeviceQueue queue = fixture.newQueue();
        Program first = fixture.load(Source.GLOBALS);
        Program second = fixture.load(Source.GLOBALS);
        queue.launch(first.kernel("advance"), Grid.of(1), 0);
        queue.launch(second.kernel("advance"), Grid.of(1), 3);
        Expect.equal("the first load's global", FIRST_COUNT + (long) PRIMES[0], count(queue, first));
        Expect.equal("the second load's global", FIRST_COUNT + (long) PRIMES[3], count(queue, second));
        first.close();
        second.close();
        Expect.equal("a new load's global", FIRST_COUNT, count(queue, fixture.load(Source.GLOBALS)));
    }

    private static int count(DeviceQueue queue, Program program) {
        return queue.download(program.global("counter", int[].class))[0];
    }
}
