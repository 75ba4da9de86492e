package org.offload4j.runtime.core;

import org.offload4j.Capability;
import org.offload4j.KernelSource;
import org.offload4j.runtime.image.Image;
import org.offload4j.spi.DriverProgram;

/** Turns a source or a file of images into a program on one device. */
record ProgramLoader(DeviceHandle device) {
    ProgramHandle compile(KernelSource source) {
        return load(
                source.path().toString(), device.slot.code().compile(source, device.slot.backend.runtime.compiler()));
    }

    ProgramHandle load(String file, byte[] bytes) {
        return load(file, device.slot.code().read(file, bytes));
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
                ProgramHandle made =
                        new ProgramHandle(device, file, image.withKernelsFrom(loaded::builtKernels), loaded);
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
}
