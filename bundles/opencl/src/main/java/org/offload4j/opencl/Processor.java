package org.offload4j.opencl;

import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Optional;
import java.util.Set;
import org.offload4j.Capability;
import org.offload4j.DeviceInfo;
import org.offload4j.OffloadException;

/** An OpenCL device, and what its driver says of it. */
record Processor(OpenCl cl, long platform, long handle) {
    String name() {
        return cl.text(ClFunction.clGetDeviceInfo, handle, Cl.CL_DEVICE_NAME);
    }

    long number(int attribute) {
        return cl.number(ClFunction.clGetDeviceInfo, handle, attribute);
    }

    /** Why it cannot be used. The pool needs addresses that it can add to, and only shared virtual memory has those. */
    Optional<String> lack() {
        if (!hasSvm(Cl.CL_DEVICE_SVM_COARSE_GRAIN_BUFFER) || number(Cl.CL_DEVICE_ADDRESS_BITS) != Long.SIZE) {
            return Optional.of("has no shared virtual memory");
        } else if (number(Cl.CL_DEVICE_AVAILABLE) == 0) {
            return Optional.of("is not available");
        }
        return number(Cl.CL_DEVICE_COMPILER_AVAILABLE) == 0 ? Optional.of("has no compiler") : Optional.empty();
    }

    /** The place identifies a device that has no UUID. */
    DeviceInfo describe(String place) {
        Set<Capability> capabilities = EnumSet.of(Capability.BARRIERS);
        if (hasSvm(Cl.CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) {
            capabilities.add(Capability.SHARED_MEMORY);
        }
        if (hasSvm(Cl.CL_DEVICE_SVM_FINE_GRAIN_SYSTEM)) {
            capabilities.add(Capability.PINNED_ARGUMENTS);
        }
        String identity =
                optional(Cl.CL_DEVICE_UUID_KHR).map(HexFormat.of()::formatHex).orElse(place);
        DeviceInfo.Type type =
                (number(Cl.CL_DEVICE_TYPE) & Cl.CL_DEVICE_TYPE_CPU) != 0 ? DeviceInfo.Type.CPU : DeviceInfo.Type.GPU;
        return new DeviceInfo(
                name(),
                identity,
                type,
                "opencl",
                (int) number(Cl.CL_DEVICE_MAX_COMPUTE_UNITS),
                number(Cl.CL_DEVICE_GLOBAL_MEM_SIZE),
                capabilities);
    }

    /** The version of OpenCL C to ask for, if there is one after 1.2. Every device of OpenCL 3 takes 3.0, whatever it states. */
    Optional<String> newestLanguage() {
        if (cl.text(ClFunction.clGetDeviceInfo, handle, Cl.CL_DEVICE_VERSION).matches("OpenCL [3-9].*")) {
            return Optional.of("3.0");
        }
        String stated = cl.text(ClFunction.clGetDeviceInfo, handle, Cl.CL_DEVICE_OPENCL_C_VERSION);
        return stated.startsWith("OpenCL C 2.") ? Optional.of("2.0") : Optional.empty();
    }

    /** Whether it can divide floats and take their roots as C does. By default OpenCL allows errors there. */
    boolean canRoundCorrectly() {
        return (number(Cl.CL_DEVICE_SINGLE_FP_CONFIG) & Cl.CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    }

    private boolean hasSvm(int kind) {
        return optional(Cl.CL_DEVICE_SVM_CAPABILITIES)
                .filter(bits -> bits.length > 0 && (bits[0] & kind) != 0)
                .isPresent();
    }

    /** A driver refuses a question from a later version, or from an extension that it lacks. */
    private Optional<byte[]> optional(int attribute) {
        try {
            return Optional.of(cl.info(ClFunction.clGetDeviceInfo, handle, attribute));
        } catch (OffloadException unknown) {
            return Optional.empty();
        }
    }
}
