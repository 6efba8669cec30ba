package dev.kneecap.reports.html;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the templates fill in. Every string here is text, which they escape. */
record Page(
        String title,
        List<Labelled> headlines,
        @Nullable String warning,
        List<View> views,
        List<Section> sections,
        String failures,
        List<Table> errors,
        List<Labelled> facts,
        List<String> commands) {

    record Labelled(@Nullable String label, String text) {
        static List<Labelled> allOf(Map<String, String> sentences) {
            return sentences.entrySet().stream()
                    .map(each -> new Labelled(each.getKey(), each.getValue()))
                    .toList();
        }
    }

    /** All that depends on which latency is on the y axis. */
    record View(String key, String name, List<Chart> curves, List<Chart> prices, List<Found> sweeps) {}

    record Found(String heading, List<Labelled> answers, Table points) {}

    record Section(String heading, List<Chart> charts) {}

    record Table(String caption, List<String> header, List<List<String>> rows) {}

    /** Positions are percentages of the plot's width and height. */
    record Chart(
            String title,
            String xTitle,
            List<Tick> xTicks,
            List<Tick> yTicks,
            List<Tick> limits,
            List<Line> lines,
            List<Mark> marks,
            List<Key> legend,
            @Nullable String note) {}

    record Tick(double at, String text) {}

    record Line(String style, String points) {}

    record Mark(
            String style,
            String shape,
            double x,
            double y,
            @Nullable String tip,
            @Nullable String label) {}

    record Key(String style, String shape, boolean withLine, String text) {}
}
