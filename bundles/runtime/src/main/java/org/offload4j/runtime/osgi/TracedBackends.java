package org.offload4j.runtime.osgi;

import java.nio.file.Path;
import java.util.List;
import org.offload4j.BackendInfo;
import org.offload4j.Backends;
import org.offload4j.ReloadOptions;
import org.offload4j.ReloadReport;
import org.offload4j.runtime.trace.Tracer;

/** Reports each call that changes a backend. */
record TracedBackends(Backends backends, Tracer tracer) implements Backends {
    @Override
    public List<BackendInfo> list() {
        return backends.list();
    }

    @Override
    public BackendInfo install(Path jar) {
        return tracer.call("backends", "install", jar).get(() -> backends.install(jar));
    }

    @Override
    public BackendInfo install(String nameOrUrl) {
        return tracer.call("backends", "install", nameOrUrl).get(() -> backends.install(nameOrUrl));
    }

    @Override
    public void uninstall(String name) {
        tracer.call("backends", "uninstall", name).run(() -> backends.uninstall(name));
    }

    @Override
    public BackendInfo start(String name) {
        return tracer.call("backends", "start", name).get(() -> backends.start(name));
    }

    @Override
    public void stop(String name) {
        tracer.call("backends", "stop", name).run(() -> backends.stop(name));
    }

    @Override
    public void kill(String name) {
        tracer.call("backends", "kill", name).run(() -> backends.kill(name));
    }

    @Override
    public ReloadReport reload(String name, ReloadOptions options) {
        return tracer.call("backends", "reload", name, options).get(() -> backends.reload(name, options));
    }
}
