package org.offload4j.compatibility;

import aQute.bnd.service.diff.Delta;
import aQute.bnd.service.diff.Type;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.offload4j.compatibility.Api.Element;

/**
 * An earlier API as text, with one line for each package, type and member:
 *
 * <pre>
 * package org.offload4j
 *   interface org.offload4j.Event
 *     method isDone(); access abstract; return boolean
 * </pre>
 *
 * To remove an element is a major change, unless a word in brackets after it says otherwise. How grave an addition is
 * matters only in the later API, so the text leaves that out.
 */
final class ApiText {
    private static final String INDENT = "  ";
    private static final String DETAIL = "; ";
    private static final Pattern ELEMENT = Pattern.compile("([a-z_]+) (.*?)(?: \\[([a-z]+)])?");

    private ApiText() {}

    static List<String> write(Api api) {
        return api.packages().stream().flatMap(element -> lines(element, "")).toList();
    }

    private static Stream<String> lines(Element element, String indent) {
        boolean isMember = element.type() == Type.METHOD || element.type() == Type.FIELD;
        if (isMember
                && element.children().stream()
                        .allMatch(child -> child.children().isEmpty())) {
            return Stream.of(Stream.concat(Stream.of(element), element.children().stream())
                    .map(ApiText::words)
                    .collect(Collectors.joining(DETAIL, indent, "")));
        }
        return Stream.concat(
                Stream.of(indent + words(element)),
                element.children().stream().flatMap(child -> lines(child, indent + INDENT)));
    }

    private static String words(Element element) {
        // The value of a string constant may hold anything.
        String name = element.name()
                .replace("\\", "\\\\")
                .replace("\n", "\\n")
                .replace("\r", "\\r")
                .replace(DETAIL, ";\\s")
                .replace(" [", "\\s[");
        String removal = element.ifRemoved() == Delta.MAJOR ? "" : " [" + lower(element.ifRemoved()) + "]";
        return lower(element.type()) + " " + name + removal;
    }

    private static String lower(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }

    static Api read(List<String> lines) {
        return new Api(elements(new ArrayDeque<>(lines), ""));
    }

    /** Takes the lines that are indented at least so far. */
    private static List<Element> elements(Deque<String> rest, String indent) {
        List<Element> elements = new ArrayList<>();
        while (!rest.isEmpty() && rest.getFirst().startsWith(indent)) {
            String[] parts = rest.removeFirst().substring(indent.length()).split(DETAIL, -1);
            List<Element> children = elements(rest, indent + INDENT);
            Stream.of(parts).skip(1).forEach(detail -> children.add(element(detail, List.of())));
            elements.add(element(parts[0], children));
        }
        return elements;
    }

    private static Element element(String words, List<Element> children) {
        Matcher match = ELEMENT.matcher(words);
        if (!match.matches()) {
            throw new IllegalArgumentException("not an element of an API: '" + words + "'");
        }
        Delta ifRemoved = match.group(3) == null ? Delta.MAJOR : constant(Delta.class, match.group(3));
        return new Element(
                constant(Type.class, match.group(1)),
                match.group(2).translateEscapes(),
                Delta.IGNORED,
                ifRemoved,
                children);
    }

    private static <T extends Enum<T>> T constant(Class<T> type, String word) {
        return Enum.valueOf(type, word.toUpperCase(Locale.ROOT));
    }
}
