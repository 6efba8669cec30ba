package dev.kneecap.formats.findings;

import dev.kneecap.analysis.fit.Agreement;
import dev.kneecap.analysis.fit.ComparedPoint;
import dev.kneecap.analysis.fit.Errors;
import dev.kneecap.analysis.fit.Figure;
import dev.kneecap.formats.out.JsonValues;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import tools.jackson.databind.node.ObjectNode;

/** A calibration's points and errors. */
public final class AgreementJson {
    private AgreementJson() {}

    public static ObjectNode of(Agreement agreement) {
        ObjectNode json = JsonValues.object()
                .put("name", agreement.name())
                .put("axis", agreement.axis().name());
        ObjectNode latencies = json.putObject("latencies");
        new TreeMap<>(agreement.latencies()).forEach((figure, latency) -> latencies.put(figure.key(), latency.key()));
        json.set("error", errors(agreement::fitErrors));
        json.set("leave_one_out_error", errors(agreement::leftOutErrors));
        json.set("held_out_error", errors(agreement::heldOutErrors));
        return json.set("points", JsonValues.array(agreement.points(), AgreementJson::point));
    }

    private static ObjectNode errors(Function<Figure, Optional<Errors>> errorsOf) {
        ObjectNode json = JsonValues.object();
        for (Figure figure : Figure.values()) {
            errorsOf.apply(figure)
                    .ifPresent(errors -> json.putObject(figure.key())
                            .put("points", errors.count())
                            .put("median", errors.median())
                            .put("worst", errors.worst()));
        }
        return json;
    }

    private static ObjectNode point(ComparedPoint point) {
        ObjectNode json = JsonValues.object().set("load", JsonValues.number(point.load()));
        json.set("measured", figures(point.measured()));
        json.set("predicted", figures(point.predicted()));
        json.set("left_out", figures(point.leftOut()));
        point.fitted().stream().sorted().map(Figure::key).forEach(json.putArray("fitted")::add);
        point.outside().forEach(json.putArray("outside_the_data")::add);
        return json;
    }

    private static ObjectNode figures(Map<Figure, Double> values) {
        ObjectNode json = JsonValues.object();
        new TreeMap<>(values)
                .forEach((figure, value) -> json.put(figure.key() + (figure == Figure.THROUGHPUT ? "" : "_ms"), value));
        return json;
    }
}
