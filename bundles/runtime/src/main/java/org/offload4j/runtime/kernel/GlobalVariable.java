package org.offload4j.runtime.kernel;

import org.offload4j.MemoryKind;
import org.offload4j.runtime.buffer.Storage;
import org.offload4j.runtime.device.DeviceAccess;
import org.offload4j.runtime.image.GlobalSymbol;
import org.offload4j.runtime.queue.Resource;

/** A variable of a loaded program. */
public final class GlobalVariable implements Storage {
    private final DeviceAccess device;
    private final Resource program;
    private final GlobalSymbol symbol;
    private volatile long address;
    private volatile boolean keptInPlace;
    private volatile boolean revoked;

    GlobalVariable(DeviceAccess device, Resource program, GlobalSymbol symbol, long address) {
        this.device = device;
        this.program = program;
        this.symbol = symbol;
        this.address = address;
    }

    public GlobalSymbol symbol() {
        return symbol;
    }

    @Override
    public DeviceAccess device() {
        return device;
    }

    @Override
    public MemoryKind kind() {
        return MemoryKind.DEVICE;
    }

    @Override
    public long address() {
        return address;
    }

    void moveTo(long newAddress) {
        address = newAddress;
    }

    @Override
    public Resource resource() {
        return program;
    }

    @Override
    public boolean isClosed() {
        return revoked || program.isClosed();
    }

    @Override
    public boolean isRevoked() {
        return revoked || program.isRevoked();
    }

    void revoke() {
        revoked = true;
    }

    @Override
    public void keepInPlace() {
        if (!keptInPlace) {
            keptInPlace = true;
        }
    }

    boolean isKeptInPlace() {
        return keptInPlace;
    }
}
