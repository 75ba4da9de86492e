package org.offload4j.openmp.server;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.offload4j.Device;
import org.offload4j.ErrorCode;
import org.offload4j.Kernel;
import org.offload4j.OffloadException;
import org.offload4j.Program;
import org.offload4j.openmp.abi.Descriptor;
import org.offload4j.openmp.data.DataEnvironment;

/** A device with its data and the images that have been loaded on it. */
final class TargetDevice {
    final Device device;
    final DataEnvironment data;

    private final Map<Library, Image> images = new ConcurrentHashMap<>();
    /** The libraries whose variables are known to be mapped. */
    private volatile Libraries.@Nullable Snapshot prepared;

    TargetDevice(Device device, DataEnvironment data) {
        this.device = device;
        this.data = data;
    }

    /** Loads every image that has variables, since any construct may name one of them. */
    void prepare(Libraries.Snapshot libraries) {
        if (prepared == libraries) {
            return;
        }
        // Another thread may have seen a library go, and not yet have come here. Something else can be at its
        // addresses.
        data.settleGlobals();
        for (Library library : libraries.all()) {
            if (library.descriptor instanceof Descriptor.Usable usable
                    && !usable.globals().isEmpty()) {
                try {
                    imageOf(library).load();
                } catch (OffloadException e) {
                    if (e.code() != ErrorCode.INVALID_IMAGE) {
                        throw e;
                    }
                    // One library's bad image is no reason to stop the others.
                    library.fail(e);
                }
            }
        }
        prepared = libraries;
    }

    void prepareAgain() {
        prepared = null;
    }

    Kernel kernel(Library library, long key) {
        Image image = imageOf(library);
        Kernel known = image.kernels.get(key);
        return known != null ? known : image.find(key);
    }

    void unload(Library library) {
        Image image = images.remove(library);
        if (image != null) {
            image.unload();
        }
    }

    private Image imageOf(Library library) {
        Image known = images.get(library);
        return known != null ? known : images.computeIfAbsent(library, Image::new);
    }

    /** Its monitor keeps a second thread from running the image's constructors again. */
    private final class Image {
        final Map<Long, Kernel> kernels = new ConcurrentHashMap<>();

        private final Library library;
        private @Nullable Program program;

        Image(Library library) {
            this.library = library;
        }

        synchronized void load() {
            if (library.unregistered) {
                images.remove(library, this);
            } else if (program == null) {
                Descriptor.Usable descriptor = library.usable();
                Program loaded = device.load("the OpenMP device image", descriptor.image());
                try {
                    if (!descriptor.globals().isEmpty()) {
                        data.addGlobals(library, () -> library.unregistered, descriptor, loaded);
                    }
                } catch (Throwable e) {
                    loaded.close();
                    throw e;
                }
                program = loaded;
            }
        }

        synchronized Kernel find(long key) {
            load();
            String name = library.usable().kernels().get(key);
            if (name == null || program == null) {
                throw Constructs.unregisteredRegion();
            }
            Kernel kernel = program.kernel(name);
            kernels.put(key, kernel);
            return kernel;
        }

        synchronized void unload() {
            data.settleGlobals();
            if (program != null) {
                program.close();
            }
        }
    }
}
