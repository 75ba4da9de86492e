package org.offload4j.runtime.core;

import org.offload4j.Capability;
import org.offload4j.ErrorCode;
import org.offload4j.KernelSource;
import org.offload4j.OffloadException;
import org.offload4j.runtime.compile.FlatSource;
import org.offload4j.runtime.compile.HostCpu;
import org.offload4j.runtime.image.Image;
import org.offload4j.runtime.image.ImageFile;
import org.offload4j.spi.DriverProgram;

/** Turns a source or a file of images into a program on one device. */
record ProgramLoader(DeviceHandle device) {
    ProgramHandle compile(KernelSource source) {
        String file = source.path().toString();
        return takesSource()
                ? load(file, FlatSource.of(source))
                : load(file, device.slot.backend.runtime.compiler().compileFor(source, architecture()));
    }

    ProgramHandle load(String file, byte[] bytes) {
        if (takesSource()) {
            throw new OffloadException(
                    ErrorCode.UNSUPPORTED,
                    device.id() + " takes no built images such as " + file + "; compile the source");
        }
        return load(file, ImageFile.parse(file, bytes).bestFor(device.id(), architecture(), HostCpu.FEATURES));
    }

    private ProgramHandle load(String file, Image image) {
        DeviceSlot slot = device.slot;
        boolean usesHeap = image.marks().contains(Image.Mark.USES_HEAP);
        if (usesHeap) {
            slot.require(Capability.HEAP, "a device heap");
            slot.heap.addUser();
        }
        try {
            return slot.call(driver -> {
                DriverProgram loaded = slot.load(image.bytes(), image.marks().contains(Image.Mark.VENDOR_HEAP));
                ProgramHandle made = new ProgramHandle(
                        device, file, takesSource() ? image.with(loaded.builtKernels()) : image, loaded);
                slot.programs.add(made);
                return made;
            });
        } catch (RuntimeException e) {
            if (usesHeap) {
                slot.heap.removeUser();
            }
            throw e;
        }
    }

    private boolean takesSource() {
        return architecture().equals(FlatSource.ARCHITECTURE);
    }

    private String architecture() {
        return device.info().architecture();
    }
}
