package org.offload4j.runtime.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.offload4j.Kernel;
import org.offload4j.ScalarType;

class ScalarsTest {
    static Stream<Arguments> exact() {
        return Stream.of(
                arguments(3, ScalarType.INT64, 3L),
                arguments(-1, ScalarType.INT64, -1L),
                arguments(-128L, ScalarType.INT8, 0x80L),
                arguments(255, ScalarType.UINT8, 0xffL),
                arguments('\uffff', ScalarType.UINT16, 0xffffL),
                arguments(0xffffffffL, ScalarType.UINT32, 0xffffffffL),
                arguments(Long.MIN_VALUE, ScalarType.INT64, Long.MIN_VALUE),
                arguments(BigInteger.TWO.pow(64).subtract(BigInteger.ONE), ScalarType.UINT64, -1L),
                arguments(Kernel.unsigned(Long.MIN_VALUE), ScalarType.UINT64, Long.MIN_VALUE),
                arguments(Kernel.unsigned(-2L), ScalarType.UINT64, -2L),
                arguments(Kernel.unsigned(-2L), ScalarType.BITS64, -2L),
                arguments(Kernel.unsigned(Long.MAX_VALUE), ScalarType.UINT64, Long.MAX_VALUE),
                arguments(Kernel.unsigned(-2), ScalarType.UINT32, 0xfffffffeL),
                arguments(Kernel.unsigned(-2), ScalarType.UINT64, 0xfffffffeL),
                arguments(2.0, ScalarType.INT32, 2L),
                arguments(new BigDecimal("1E+2"), ScalarType.INT8, 100L),
                arguments(2, ScalarType.FLOAT, 0x40000000L),
                arguments(-0.0, ScalarType.FLOAT, 0x80000000L),
                arguments(Double.POSITIVE_INFINITY, ScalarType.FLOAT, 0x7f800000L),
                arguments(Double.NaN, ScalarType.FLOAT, 0x7fc00000L),
                arguments(0.5f, ScalarType.DOUBLE, 0x3fe0000000000000L),
                arguments(new BigDecimal("0.5"), ScalarType.FLOAT, 0x3f000000L),
                arguments(true, ScalarType.BOOL, 1L));
    }

    @ParameterizedTest
    @MethodSource
    void exact(Object value, ScalarType type, long bits) throws Scalars.Mismatch {
        assertThat(Scalars.bits(value, type)).isEqualTo(bits);
    }

    static Stream<Arguments> refused() {
        return Stream.of(
                arguments(128, ScalarType.INT8),
                arguments(-129, ScalarType.INT8),
                arguments(256, ScalarType.UINT8),
                arguments(-1, ScalarType.UINT64),
                arguments(Kernel.unsigned(-1L), ScalarType.INT64),
                arguments(Kernel.unsigned(-1L), ScalarType.UINT32),
                arguments(Kernel.unsigned(-1), ScalarType.INT32),
                arguments(BigInteger.TWO.pow(64).negate(), ScalarType.UINT64),
                arguments(1L << 31, ScalarType.INT32),
                arguments(0x1p63, ScalarType.INT64),
                arguments(BigInteger.TWO.pow(64), ScalarType.UINT64),
                arguments(new BigDecimal("1E+999999999"), ScalarType.INT64),
                arguments(2.5f, ScalarType.INT32),
                arguments(Double.NaN, ScalarType.INT32),
                arguments(0.1, ScalarType.FLOAT),
                arguments(1e300, ScalarType.FLOAT),
                arguments(new BigDecimal("0.1"), ScalarType.DOUBLE),
                arguments((1 << 24) + 1, ScalarType.FLOAT),
                arguments((1L << 53) + 1, ScalarType.DOUBLE),
                arguments(Long.MAX_VALUE, ScalarType.DOUBLE),
                arguments(1, ScalarType.BOOL),
                arguments(true, ScalarType.INT32),
                arguments("3", ScalarType.INT32),
                arguments(null, ScalarType.INT32));
    }

    @ParameterizedTest
    @MethodSource
    void refused(Object value, ScalarType type) {
        assertThatThrownBy(() -> Scalars.bits(value, type)).isInstanceOf(Scalars.Mismatch.class);
    }

    @Test
    void withOnlyASizeKnownTheValuesOwnTypeDecides() throws Scalars.Mismatch {
        assertThat(Scalars.bits(2f, ScalarType.BITS32)).isEqualTo(0x40000000L);
        assertThat(Scalars.bits(2L, ScalarType.BITS32)).isEqualTo(2);
        assertThat(Scalars.bits(-1, ScalarType.BITS16)).isEqualTo(0xffff);
        assertThat(Scalars.bits(255, ScalarType.BITS8)).isEqualTo(255);
        assertThatThrownBy(() -> Scalars.bits(2.0, ScalarType.BITS32)).hasMessageContaining("does not have 4 bytes");
        assertThatThrownBy(() -> Scalars.bits(256, ScalarType.BITS8)).hasMessageContaining("cannot hold");
    }

    @Test
    void aNegativeNumberForAnUnsignedOneIsRefusedWithTheWayToPassIt() {
        assertThatThrownBy(() -> Scalars.bits(-1L, ScalarType.UINT64)).hasMessageContaining("Kernel.unsigned");
        assertThatThrownBy(() -> Scalars.bits(-1, ScalarType.UINT32)).hasMessageContaining("Kernel.unsigned");
    }
}
