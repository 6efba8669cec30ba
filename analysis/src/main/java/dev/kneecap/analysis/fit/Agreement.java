package dev.kneecap.analysis.fit;

import dev.kneecap.analysis.curve.Axis;
import dev.kneecap.analysis.curve.Latency;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * How well a calibrated simulator agrees with what was measured.
 *
 * @param axis the knob; for a log of requests, the number of each group's last request
 * @param latencies which statistic each latency figure is
 */
public record Agreement(String name, Axis axis, Map<Figure, Latency> latencies, List<ComparedPoint> points) {
    public static final Axis REQUESTS = new Axis("requests");

    /** Beyond this median error, the fit has missed something about the server. */
    private static final double POOR_ERROR = 0.15;

    /** The figures that it does not reproduce even where it saw them. */
    public List<Figure> missed() {
        return figures().stream()
                .filter(figure -> fitErrors(figure)
                        .filter(errors -> errors.median() > POOR_ERROR)
                        .isPresent())
                .toList();
    }

    /** Those that some point has a value of. */
    public List<Figure> figures() {
        return Stream.of(Figure.values())
                .filter(figure ->
                        points.stream().anyMatch(point -> point.predicted().containsKey(figure)))
                .toList();
    }

    /** Over the figures that the fit saw. */
    public Optional<Errors> fitErrors(Figure figure) {
        return Errors.of(points.stream()
                .filter(point -> point.fitted().contains(figure))
                .flatMapToDouble(point -> point.error(figure).stream()));
    }

    /** Over the points of which the fit saw nothing. */
    public Optional<Errors> heldOutErrors(Figure figure) {
        return Errors.of(points.stream()
                .filter(point -> point.fitted().isEmpty())
                .flatMapToDouble(point -> point.error(figure).stream()));
    }

    public Optional<Errors> leftOutErrors(Figure figure) {
        return Errors.of(points.stream().flatMapToDouble(point -> point.leftOutError(figure).stream()));
    }
}
