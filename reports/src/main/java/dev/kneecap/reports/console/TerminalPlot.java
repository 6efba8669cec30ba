package dev.kneecap.reports.console;

import dev.kneecap.analysis.curve.Position;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.findings.JudgedPoint;
import dev.kneecap.analysis.findings.Verdict;
import dev.kneecap.reports.words.Words;
import java.util.Arrays;
import java.util.List;

/** Achieved throughput across and latency up, both from zero: any other origin would magnify small differences. */
final class TerminalPlot {
    static final int COLUMNS = 64;
    static final int ROWS = 14;

    /** Where marks share a cell, the later one here shows. */
    private static final String MARKS = " -xoPK";

    private TerminalPlot() {}

    /** The cell, counted from zero, of a value on an axis that runs from zero to {@code top}. */
    static int cellFor(double value, double top, int cells) {
        return top > 0 ? (int) Math.round(value / top * (cells - 1)) : 0;
    }

    /** Empty unless two points can be placed. */
    static String render(Findings findings) {
        List<JudgedPoint> placed = findings.placedPoints();
        List<Position> positions = placed.stream().map(JudgedPoint::placed).toList();
        if (placed.size() < 2) {
            return "";
        }
        double right =
                positions.stream().mapToDouble(Position::throughput).max().orElseThrow();
        double top = findings.topLatencyMs();

        char[][] grid = new char[ROWS][COLUMNS];
        Arrays.stream(grid).forEach(row -> Arrays.fill(row, ' '));
        List<Slo> lines = findings.slosOnTheAxis().stream()
                .filter(slo -> slo.limitMs() <= top)
                .toList();
        lines.forEach(slo -> Arrays.fill(grid[cellFor(slo.limitMs(), top, ROWS)], '-'));
        for (JudgedPoint point : placed) {
            char[] row = grid[cellFor(Math.min(top, point.placed().latencyMs()), top, ROWS)];
            int column = cellFor(point.placed().throughput(), right, COLUMNS);
            row[column] = MARKS.charAt(Math.max(MARKS.indexOf(row[column]), MARKS.indexOf(mark(point))));
        }

        String topLabel =
                (positions.stream().anyMatch(each -> each.latencyMs() > top) ? "over " : "") + Words.duration(top);
        String margin = " ".repeat(topLabel.length() + 2);
        StringBuilder text = new StringBuilder("  " + Words.latency(findings.shownLatency()) + "\n");
        for (int row = ROWS - 1; row >= 0; row--) {
            String label = row == ROWS - 1 ? topLabel : row == 0 ? "0" : "";
            String line = margin.substring(label.length()) + label + " |" + new String(grid[row]);
            text.append(line.stripTrailing()).append('\n');
        }
        String rightLabel = Words.throughput(right);
        return text + margin + " +" + "-".repeat(COLUMNS) + "\n"
                + margin + "  0" + " ".repeat(Math.max(1, COLUMNS - 1 - rightLabel.length())) + rightLabel + "\n"
                + margin + "  K power knee   P peak   o frontier   x dominated" + (lines.isEmpty() ? "" : "   --- SLO")
                + "\n";
    }

    private static char mark(JudgedPoint point) {
        if (point.verdicts().contains(Verdict.KNEE)) {
            return 'K';
        }
        if (point.verdicts().contains(Verdict.PEAK)) {
            return 'P';
        }
        return point.dominatedBy() == null ? 'o' : 'x';
    }
}
