package org.offload4j.spi;

import java.util.List;

/**
 * How kernels are built for an architecture that the runtime does not know. A plugin states it in {@link
 * Plugin#codeFormats}.
 *
 * {@snippet :
 * new CodeFormat("acme1", "acme-elf-1", List.of("acmecc", "-O2", "-shared", "kernels.c", "-o", "image"), layerText)
 * }
 *
 * <p>The runtime reads the kernels and variables of a 64-bit little-endian ELF shared object itself. It passes any other
 * image to {@link DeviceDriver#load} unread, and then asks {@link DriverProgram#builtKernels}.
 *
 * @param architecture the {@link org.offload4j.DeviceInfo#architecture} of the devices that take this code, which is also
 *     its target for {@link org.offload4j.Images#compile}
 * @param name the format's name, of letters, digits and {@code ._+-}. A device loads only images that were built under
 *     this name, and a reload must keep it. Change it when the driver can no longer run older images.
 * @param compiler a program, by its path or its name on the {@code PATH}, and its arguments. It runs in a new folder that
 *     holds {@code kernels.c}, the source with its headers and definitions written in, and must write the file {@code
 *     image} there. If the list is empty, the driver is given that source and builds it.
 * @param layer the text of the header that adapts {@code offload.h} to the device. If it is empty, {@code offload.h}
 *     chooses one of its own layers by the compiler's predefined macros.
 */
public record CodeFormat(String architecture, String name, List<String> compiler, String layer) {
    /** Copies the list, so that the record cannot change. Throws {@link IllegalArgumentException} for a malformed part. */
    public CodeFormat {
        compiler = List.copyOf(compiler);
        if (!architecture.matches("[\\p{Graph}&&[^,]]+")) {
            throw new IllegalArgumentException("'" + architecture + "' is not a name for an architecture");
        }
        if (!name.matches("[\\w.+-]+")) {
            throw new IllegalArgumentException("'" + name + "' is not a name for a code format");
        }
        if (!compiler.isEmpty()
                && (compiler.getFirst().isBlank() || String.join("", compiler).contains("\0"))) {
            throw new IllegalArgumentException("the compiler of " + name + " is not a command: " + compiler);
        }
        if (layer.contains("\0")) {
            throw new IllegalArgumentException("the layer of " + name + " is not text");
        }
    }
}
