package org.offload4j.ve;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.offload4j.DeviceLostException;

/**
 * The requests on a card's one context, which all its queues share. They run in order and each result can be collected
 * only once, so they are collected in order here, for whichever queue asks.
 */
final class Requests {
    /** Its fields are guarded by the monitor of the requests. */
    static final class Request {
        private long id;
        private final @Nullable Long arguments;

        private boolean collected;
        private long result;

        private Request(@Nullable Long arguments) {
            this.arguments = arguments;
        }
    }

    private final VeProcess process;
    private final Veo veo;
    private int capacity = 16;
    private Deque<Request> outstanding = new ArrayDeque<>(capacity);
    private Deque<Long> idleArguments = new ArrayDeque<>(capacity);
    private final MemorySegment result = Arena.ofAuto().allocate(JAVA_LONG);

    /** The requests from the first that failed onwards do not count as done. */
    private boolean failed;

    /** A copy to the host that a later copy from there could overtake, since the library prepares requests ahead. */
    private @Nullable Request lastRead;

    Requests(VeProcess process) {
        this.process = process;
        veo = process.veo;
    }

    synchronized Request call(long function, LongConsumer setArguments) {
        process.checkAlive();
        if (idleArguments.isEmpty()) {
            long made = veo.call(VeoFunction.veo_args_alloc);
            if (made == 0) {
                throw Veo.failure("veo_args_alloc failed");
            }
            idleArguments.add(made);
        }
        Long arguments = idleArguments.element();
        veo.call(VeoFunction.veo_args_clear, arguments);
        setArguments.accept(arguments);
        Request request = submitted(
                newRequest(arguments), veo.call(VeoFunction.veo_call_async, process.context, function, arguments));
        idleArguments.remove();
        return request;
    }

    synchronized Request read(long to, long from, long bytes) {
        process.checkAlive();
        lastRead =
                submitted(newRequest(null), veo.call(VeoFunction.veo_async_read_mem, process.context, to, from, bytes));
        return lastRead;
    }

    synchronized Request write(long to, long from, long bytes) {
        process.checkAlive();
        if (lastRead != null && !lastRead.collected) {
            clock();
        }
        return submitted(newRequest(null), veo.call(VeoFunction.veo_async_write_mem, process.context, to, from, bytes));
    }

    /** A request that waits for all before it, holds up all after it, and has the host's time as its result. */
    synchronized Request clock() {
        process.checkAlive();
        Request request = submitted(
                newRequest(null), veo.call(VeoFunction.veo_call_async_vh, process.context, veo.host.clock, 0));
        lastRead = null;
        return request;
    }

    /** Takes all the memory that a request needs before the card has it. An ArrayDeque that fails to grow loses its content. */
    private Request newRequest(@Nullable Long arguments) {
        if (outstanding.size() == capacity) {
            Deque<Request> requests = new ArrayDeque<>(2 * capacity);
            Deque<Long> idle = new ArrayDeque<>(2 * capacity);
            requests.addAll(outstanding);
            idle.addAll(idleArguments);
            outstanding = requests;
            idleArguments = idle;
            capacity *= 2;
        }
        return new Request(arguments);
    }

    private Request submitted(Request request, long id) {
        if (id == Veo.VEO_REQUEST_ID_INVALID) {
            throw process.failure(Veo.failure("the card refused a request"));
        }
        request.id = id;
        outstanding.add(request);
        return request;
    }

    /** After a failure this throws, but only once no request is left that could touch the host's memory. */
    synchronized boolean isDone(Request request) {
        while (!request.collected && !outstanding.isEmpty() && collectFirst()) {
            // Each turn collects one.
        }
        if (!request.collected && outstanding.isEmpty()) {
            throw process.failure(
                    new DeviceLostException("a request failed; restarting the backend recovers the card"));
        }
        return request.collected;
    }

    synchronized long result(Request request) {
        return request.result;
    }

    private boolean collectFirst() {
        int status = (int)
                veo.call(VeoFunction.veo_call_peek_result, process.context, outstanding.element().id, result.address());
        if (status == Veo.VEO_COMMAND_UNFINISHED) {
            return false;
        }
        Request request = outstanding.remove();
        request.result = result.get(JAVA_LONG, 0);
        if (status == Veo.VEO_COMMAND_EXCEPTION) {
            process.died("the process on the card was killed by signal " + request.result);
        }
        failed |= status != Veo.VEO_COMMAND_OK;
        request.collected = !failed;
        if (request.arguments != null) {
            idleArguments.add(request.arguments);
        }
        return true;
    }

    /** Collects what no queue has asked about, as after an operation that failed half way, and frees the arguments. */
    synchronized void close() {
        while (!outstanding.isEmpty()) {
            if (!collectFirst()) {
                LockSupport.parkNanos(100_000);
            }
        }
        idleArguments.forEach(arguments -> veo.call(VeoFunction.veo_args_free, arguments));
        idleArguments.clear();
    }
}
