package org.offload4j.runtime.core;

import org.offload4j.runtime.image.GlobalSymbol;

/** A variable of a loaded program. */
final class GlobalVariable implements Storage {
    final GlobalSymbol symbol;

    private final ProgramHandle program;
    private volatile long address;
    private volatile boolean keptInPlace;
    private volatile boolean revoked;

    GlobalVariable(ProgramHandle program, GlobalSymbol symbol, long address) {
        this.program = program;
        this.symbol = symbol;
        this.address = address;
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
