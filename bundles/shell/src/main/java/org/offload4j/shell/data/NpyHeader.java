package org.offload4j.shell.data;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.offload4j.ScalarType;
import org.offload4j.shell.Problems;

/**
 * The Python dictionary at the start of a {@code .npy} file.
 *
 * @param type the type of the elements
 * @param order their byte order
 * @param fortranOrder whether the first index varies fastest
 * @param shape the size in each dimension; empty for a single value
 */
public record NpyHeader(ScalarType type, ByteOrder order, boolean fortranOrder, List<Long> shape) {
    /** The first six bytes, in Latin-1. */
    static final String MAGIC = "\u0093NUMPY";

    /** NumPy's own limit. */
    private static final int MOST_DIMENSIONS = 64;

    private static final int ALIGNMENT = 64;

    /** The header for elements as a kernel has them. */
    public static NpyHeader of(ScalarType type, List<Long> shape) {
        return new NpyHeader(type, ByteOrder.nativeOrder(), false, shape);
    }

    static NpyHeader parse(String text) {
        if (!text.strip().matches("(?s)\\{.*}")) {
            throw Problems.invalid("its header is not a dictionary");
        }
        String descr = field(text, "descr", "\\[|'[^']*'|\"[^\"]*\"").replaceAll("['\"]", "");
        ScalarType type = Dtype.ofCode(descr.replaceFirst("^[<>|=]", ""))
                .orElseThrow(() -> Problems.invalid("its dtype, " + (descr.equals("[") ? "a structure" : descr)
                        + ", is not bool, an integer, float32 or float64"));
        ByteOrder order = switch (descr.charAt(0)) {
            case '<' -> ByteOrder.LITTLE_ENDIAN;
            case '>' -> ByteOrder.BIG_ENDIAN;
            default -> ByteOrder.nativeOrder();
        };
        boolean fortranOrder = field(text, "fortran_order", "True|False").equals("True");
        return new NpyHeader(type, order, fortranOrder, parseShape(field(text, "shape", "\\([^)]*\\)")));
    }

    private static String field(String text, String key, String value) {
        Matcher matcher =
                Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*(" + value + ")").matcher(text);
        if (!matcher.find()) {
            throw Problems.invalid("its header has no valid " + key);
        }
        return matcher.group(1);
    }

    private static List<Long> parseShape(String tuple) {
        String inner = tuple.substring(1, tuple.length() - 1).strip().replaceFirst(",$", "");
        List<String> sizes = inner.isEmpty() ? List.of() : List.of(inner.split(",", -1));
        // Python 2 wrote an L after a long.
        if (sizes.size() > MOST_DIMENSIONS || !sizes.stream().allMatch(size -> size.matches("\\s*\\d{1,18}L?\\s*"))) {
            throw Problems.invalid("its header has no valid shape");
        }
        return sizes.stream()
                .map(size -> Long.valueOf(size.replace("L", "").strip()))
                .toList();
    }

    /** All that comes before the data, in version 1.0 of the format. */
    public ByteBuffer encode() {
        char orderMark = type.byteSize() == 1 ? '|' : order.equals(ByteOrder.BIG_ENDIAN) ? '>' : '<';
        String text = "{'descr': '%c%s', 'fortran_order': %s, 'shape': %s, }"
                .formatted(orderMark, Dtype.code(type), fortranOrder ? "True" : "False", shapeText());
        int prefix = MAGIC.length() + 4;
        String padded = text + " ".repeat(Math.floorMod(-(prefix + text.length() + 1), ALIGNMENT)) + "\n";
        ByteBuffer bytes = ByteBuffer.allocate(prefix + padded.length()).order(ByteOrder.LITTLE_ENDIAN);
        MAGIC.chars().forEach(c -> bytes.put((byte) c));
        return bytes.put((byte) 1)
                .put((byte) 0)
                .putShort((short) padded.length())
                .put(padded.getBytes(US_ASCII))
                .flip();
    }

    String shapeText() {
        return shape.stream().map(String::valueOf).collect(joining(", ", "(", shape.size() == 1 ? ",)" : ")"));
    }
}
