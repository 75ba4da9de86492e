package org.offload4j.openmp.server;

import org.offload4j.openmp.abi.Memory;

/**
 * One side of {@code omp_target_memcpy_rect}.
 *
 * @param volume the address of the number of elements to copy in each dimension
 * @param offsets the address of their starts
 * @param sizes the address of the whole array's dimensions
 */
record Rectangle(long array, long elementBytes, int dimensions, long volume, long offsets, long sizes) {
    Rectangle {
        // The first dimension's size does not affect any address.
        for (int i = 1; i < dimensions; i++) {
            long room = Memory.word(sizes, i) - Memory.word(offsets, i);
            if (Memory.word(offsets, i) < 0 || room < 0 || Long.compareUnsigned(Memory.word(volume, i), room) > 0) {
                throw Routines.invalid("the volume does not fit in dimension " + i + " of the array");
            }
        }
    }

    long rowBytes() {
        return Memory.word(volume, dimensions - 1) * elementBytes;
    }

    long rows() {
        long rows = rowBytes() == 0 ? 0 : 1;
        for (int i = 0; i < dimensions - 1; i++) {
            rows *= Memory.word(volume, i);
        }
        return rows;
    }

    /** The address of a row, counting only those that are copied. */
    long row(long number) {
        long address = array + Memory.word(offsets, dimensions - 1) * elementBytes;
        long stride = elementBytes;
        long rest = number;
        for (int i = dimensions - 2; i >= 0; i--) {
            stride *= Memory.word(sizes, i + 1);
            address += (Memory.word(offsets, i) + rest % Memory.word(volume, i)) * stride;
            rest /= Memory.word(volume, i);
        }
        return address;
    }
}
