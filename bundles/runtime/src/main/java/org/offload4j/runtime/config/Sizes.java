package org.offload4j.runtime.config;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads numbers as people write them in settings. Each method throws {@link IllegalArgumentException} with the reason. */
final class Sizes {
    private static final Pattern SIZE = Pattern.compile("(?i)(\\d+(?:\\.\\d+)?)\\s*(?:([kmgt])(?:i?b)?|b)?");
    private static final Pattern HEXADECIMAL = Pattern.compile("(?i)0x([0-9a-f]+)");

    private Sizes() {}

    /** Every unit is a power of 1024. */
    static long bytes(String text) {
        if (HEXADECIMAL.matcher(text).matches()) {
            return wholeNumber(text);
        }
        Matcher size = SIZE.matcher(text);
        if (!size.matches()) {
            throw new IllegalArgumentException("expected a size such as 65536, 64K, 64 MiB, 1.5g or 0x10000");
        }
        String unit = size.group(2);
        int shift = unit == null ? 0 : 10 * (1 + "kmgt".indexOf(unit.toLowerCase(Locale.ROOT)));
        if (!size.group(1).contains(".")) {
            // BigDecimal takes a new JVM 15 ms to initialise.
            return fitting(new BigInteger(size.group(1)).shiftLeft(shift));
        }
        if (shift == 0) {
            throw new IllegalArgumentException("a size with a fraction needs a unit");
        }
        BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(1L << shift));
        if (bytes.signum() > 0 && bytes.compareTo(BigDecimal.ONE) < 0) {
            throw new IllegalArgumentException("it is less than a byte");
        }
        return fitting(bytes.toBigInteger());
    }

    static long wholeNumber(String text) {
        Matcher hexadecimal = HEXADECIMAL.matcher(text);
        if (hexadecimal.matches()) {
            return fitting(new BigInteger(hexadecimal.group(1), 16));
        }
        if (!text.matches("\\d+")) {
            throw new IllegalArgumentException("expected a whole number, such as 9 or 0x9");
        }
        return fitting(new BigInteger(text));
    }

    private static long fitting(BigInteger number) {
        if (number.bitLength() >= Long.SIZE) {
            throw new IllegalArgumentException("it is too large");
        }
        return number.longValue();
    }
}
