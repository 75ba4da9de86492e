package org.offload4j.shell.commands;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.offload4j.shell.Problems;

/** Text in aligned columns. */
final class Table {
    private final List<List<String>> rows = new ArrayList<>();
    private final int[] widths;

    Table(String... headings) {
        widths = new int[headings.length];
        add((Object[]) headings);
    }

    void add(Object... cells) {
        List<String> row =
                Stream.of(cells).map(cell -> Problems.oneLine(cell.toString())).toList();
        for (int i = 0; i < widths.length; i++) {
            widths[i] = Math.max(widths[i], row.get(i).length());
        }
        rows.add(row);
    }

    boolean isEmpty() {
        return rows.size() == 1;
    }

    @Override
    public String toString() {
        List<String> lines = new ArrayList<>();
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int i = 0; i < widths.length; i++) {
                line.append(row.get(i)).repeat(' ', widths[i] - row.get(i).length() + 2);
            }
            lines.add(line.toString().stripTrailing());
        }
        return String.join("\n", lines);
    }
}
