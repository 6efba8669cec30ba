package dev.kneecap.reports.chart;

import dev.kneecap.analysis.validation.Experiment;
import dev.kneecap.analysis.validation.Family;
import dev.kneecap.analysis.validation.Score;
import java.io.IOException;
import java.io.OutputStream;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.style.Styler;

/** A PNG of how often each method was right: a panel for each experiment, and in it a bar for each group of trials. */
public final class ScoreChart {
    private ScoreChart() {}

    public static void writePng(List<Score> scores, OutputStream out) throws IOException {
        var byExperiment = scores.stream()
                .filter(score -> score.isHeadline() && !score.group().equals(Family.NO_KNEE.key()))
                .collect(Collectors.groupingBy(Score::experiment, TreeMap::new, Collectors.toList()));
        Picture.writePng(List.copyOf(byExperiment.values()), ScoreChart::panel, out);
    }

    private static CategoryChart panel(List<Score> scores) {
        Experiment experiment = scores.getFirst().experiment();
        var chart = new CategoryChart(Picture.WIDTH, Picture.HEIGHT);
        Picture.style(chart.getStyler());
        chart.getStyler().setYAxisMin(0.0).setYAxisMax(100.0).setLegendPosition(Styler.LegendPosition.OutsideE);
        chart.setTitle(experiment.title());
        chart.setYAxisTitle("Trials within " + Math.round(100 * experiment.tolerance()) + "% (%)");
        List<String> groups = scores.stream().map(Score::group).distinct().toList();
        scores.stream()
                .collect(Collectors.groupingBy(
                        Score::method,
                        LinkedHashMap::new,
                        Collectors.toMap(Score::group, score -> 100 * score.right())))
                .forEach((method, right) -> chart.addSeries(
                        method,
                        groups,
                        groups.stream()
                                .map(group -> right.getOrDefault(group, 0.0))
                                .toList()));
        return chart;
    }
}
