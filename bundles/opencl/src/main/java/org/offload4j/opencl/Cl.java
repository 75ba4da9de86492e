package org.offload4j.opencl;

/** Constants of {@code CL/cl.h} and {@code CL/cl_ext.h}, under their own names. A test compares them with those headers. */
final class Cl {
    static final int CL_DEVICE_NOT_FOUND = -1;
    static final int CL_MEM_OBJECT_ALLOCATION_FAILURE = -4;
    static final int CL_BUILD_PROGRAM_FAILURE = -11;
    static final int CL_PLATFORM_NOT_FOUND_KHR = -1001;

    static final int CL_PLATFORM_NAME = 0x0902;
    static final long CL_DEVICE_TYPE_ALL = 0xFFFFFFFFL;
    static final int CL_DEVICE_TYPE_CPU = 2;
    static final int CL_DEVICE_TYPE = 0x1000;
    static final int CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002;
    static final int CL_DEVICE_MAX_WORK_ITEM_SIZES = 0x1005;
    static final int CL_DEVICE_ADDRESS_BITS = 0x100D;
    static final int CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017;
    static final int CL_DEVICE_SINGLE_FP_CONFIG = 0x101B;
    static final int CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F;
    static final int CL_DEVICE_LOCAL_MEM_SIZE = 0x1023;
    static final int CL_DEVICE_AVAILABLE = 0x1027;
    static final int CL_DEVICE_COMPILER_AVAILABLE = 0x1028;
    static final int CL_DEVICE_NAME = 0x102B;
    static final int CL_DEVICE_VERSION = 0x102F;
    static final int CL_DEVICE_OPENCL_C_VERSION = 0x103D;
    static final int CL_DEVICE_SVM_CAPABILITIES = 0x1053;
    static final int CL_DEVICE_UUID_KHR = 0x106A;
    static final int CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1;
    static final int CL_DEVICE_SVM_FINE_GRAIN_BUFFER = 2;
    static final int CL_DEVICE_SVM_FINE_GRAIN_SYSTEM = 4;
    static final int CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7;

    static final int CL_CONTEXT_PLATFORM = 0x1084;
    static final int CL_QUEUE_PROPERTIES = 0x1093;
    static final int CL_QUEUE_PROFILING_ENABLE = 2;
    static final int CL_MEM_READ_WRITE = 1;
    static final int CL_MEM_SVM_FINE_GRAIN_BUFFER = 1 << 10;

    static final int CL_PROGRAM_KERNEL_NAMES = 0x1168;
    static final int CL_PROGRAM_BUILD_LOG = 0x1183;
    static final int CL_KERNEL_NUM_ARGS = 0x1191;
    static final int CL_KERNEL_ARG_ADDRESS_QUALIFIER = 0x1196;
    static final int CL_KERNEL_ARG_TYPE_NAME = 0x1198;
    static final int CL_KERNEL_ARG_TYPE_QUALIFIER = 0x1199;
    static final int CL_KERNEL_ARG_NAME = 0x119A;
    static final int CL_KERNEL_ARG_ADDRESS_LOCAL = 0x119C;
    static final int CL_KERNEL_ARG_ADDRESS_CONSTANT = 0x119D;
    static final int CL_KERNEL_ARG_ADDRESS_PRIVATE = 0x119E;
    static final int CL_KERNEL_ARG_TYPE_CONST = 1;
    static final int CL_KERNEL_WORK_GROUP_SIZE = 0x11B0;
    static final int CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11B1;
    static final int CL_KERNEL_LOCAL_MEM_SIZE = 0x11B2;

    static final int CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
    static final int CL_COMPLETE = 0;
    static final int CL_PROFILING_COMMAND_START = 0x1282;
    static final int CL_PROFILING_COMMAND_END = 0x1283;

    private Cl() {}
}
