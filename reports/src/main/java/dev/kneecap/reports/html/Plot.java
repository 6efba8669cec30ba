package dev.kneecap.reports.html;

import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.reports.words.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.DoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A chart being put together, in the data's own units. */
final class Plot {
    /** As many as there are colours and shapes that can be told apart. */
    static final int MOST_SERIES = 6;

    /** The room that a label needs, in percent of a wide chart. */
    private static final double LABEL_WIDTH = 4.5;

    private static final double LABEL_HEIGHT = 5;
    /** A limit further above the points than this would flatten them. */
    private static final double MAX_LIMIT_OVER_POINTS = 20;

    /** @param major whether its label is kept on a narrow screen, and wins over its neighbours' */
    record Dot(
            double x,
            double y,
            @Nullable String tip,
            boolean hollow,
            @Nullable String label,
            boolean major) {
        static Dot of(double x, double y, @Nullable String tip) {
            return new Dot(x, y, tip, false, null, false);
        }

        boolean isFinite() {
            return Double.isFinite(x) && Double.isFinite(y);
        }
    }

    private record Run(String style, String shape, List<Dot> dots) {}

    private final String title;
    private final String xTitle;
    private final DoubleFunction<String> yText;
    private final List<Run> lines = new ArrayList<>();
    private final List<Run> marks = new ArrayList<>();
    private final Map<String, Double> limits = new LinkedHashMap<>();
    private final Set<Page.Key> legend = new LinkedHashSet<>();

    Plot(String title, String xTitle, DoubleFunction<String> yText) {
        this.title = title;
        this.xTitle = xTitle;
        this.yText = yText;
    }

    /** A line through its dots, in the colour and shape of this number. An empty name stays out of the legend. */
    void series(String name, int look, int dash, List<Dot> dots) {
        String style = "c" + look + " d" + dash;
        line(style, dots);
        marks(style, "s" + look, dots);
        if (!name.isEmpty() && dots.stream().anyMatch(Dot::isFinite)) {
            key(new Page.Key(style, "s" + look, true, name));
        }
    }

    void line(String style, List<Dot> dots) {
        lines.add(new Run(style, "", dots.stream().filter(Dot::isFinite).toList()));
    }

    void marks(String style, String shape, List<Dot> dots) {
        marks.add(new Run(style, shape, dots.stream().filter(Dot::isFinite).toList()));
    }

    void key(Page.Key key) {
        legend.add(key);
    }

    void limit(Slo slo) {
        limits.put("SLO: " + Words.slo(slo), slo.limitMs());
    }

    /** It fits the points, which are the dots with a tip, and the limits near them. There must be a point. */
    Scale yScale() {
        List<Double> ys = marks.stream()
                .flatMap(run -> run.dots().stream())
                .filter(dot -> dot.tip() != null)
                .map(Dot::y)
                .toList();
        limits.values().removeIf(limit -> limit > MAX_LIMIT_OVER_POINTS * Collections.max(ys));
        return Scale.fitting(Stream.concat(ys.stream(), limits.values().stream())
                .mapToDouble(Double::doubleValue)
                .toArray());
    }

    /** Empty if there is nothing to draw. */
    Optional<Page.Chart> draw(boolean xFromZero, @Nullable String note) {
        List<Dot> dots = marks.stream().flatMap(run -> run.dots().stream()).toList();
        if (dots.isEmpty()) {
            return Optional.empty();
        }
        double[] xs = dots.stream().mapToDouble(Dot::x).toArray();

        Scale x = xFromZero ? Scale.linear(xs) : Scale.fitting(xs);
        Scale y = yScale();
        Set<Dot> labelled = roomForLabels(dots, x, y);
        return Optional.of(new Page.Chart(
                title + (y.isLog() ? " (log y axis)" : ""),
                xTitle + (x.isLog() ? " (log scale)" : ""),
                x.ticks().stream()
                        .map(tick -> new Page.Tick(x.percent(tick), Words.number(tick)))
                        .toList(),
                y.ticks().stream()
                        .map(tick -> new Page.Tick(down(y, tick), yText.apply(tick)))
                        .toList(),
                limits.entrySet().stream()
                        .map(limit -> new Page.Tick(down(y, limit.getValue()), limit.getKey()))
                        .toList(),
                lines.stream()
                        .map(run -> new Page.Line(
                                run.style(),
                                run.dots().stream()
                                        .map(dot -> x.percent(dot.x()) + "," + down(y, dot.y()))
                                        .collect(Collectors.joining(" "))))
                        .toList(),
                marks.stream()
                        .flatMap(run -> run.dots().stream()
                                .map(dot -> new Page.Mark(
                                        run.style() + (dot.hollow() ? " hollow" : "") + (dot.major() ? "" : " minor"),
                                        run.shape(),
                                        x.percent(dot.x()),
                                        down(y, dot.y()),
                                        dot.tip(),
                                        labelled.contains(dot) ? dot.label() : null)))
                        .toList(),
                List.copyOf(legend),
                note));
    }

    private static Set<Dot> roomForLabels(List<Dot> dots, Scale x, Scale y) {
        Set<Dot> placed = new HashSet<>();
        for (Dot dot : dots.stream()
                .filter(each -> each.label() != null)
                .sorted(Comparator.comparing(each -> !each.major()))
                .toList()) {
            if (placed.stream()
                    .noneMatch(other -> Math.abs(x.percent(other.x()) - x.percent(dot.x())) < LABEL_WIDTH
                            && Math.abs(y.percent(other.y()) - y.percent(dot.y())) < LABEL_HEIGHT)) {
                placed.add(dot);
            }
        }
        return placed;
    }

    /** SVG measures from the top. */
    private static double down(Scale y, double value) {
        return Math.rint(10_000 - 100 * y.percent(value)) / 100;
    }
}
