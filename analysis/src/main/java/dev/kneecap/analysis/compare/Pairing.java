package dev.kneecap.analysis.compare;

import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.result.Setup;
import dev.kneecap.analysis.result.Sweep;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which sweeps of two results can be held against each other. */
final class Pairing {
    private Pairing() {}

    /** The one candidate that is like it; of several, the one with its name, or else its server. */
    static Optional<Sweep> partner(Sweep sweep, List<Sweep> candidates) {
        List<Sweep> alike = candidates.stream()
                .filter(other -> obstacle(sweep, other).isEmpty())
                .toList();
        return Stream.<Predicate<Sweep>>of(
                        _ -> true,
                        other -> other.name().equals(sweep.name()),
                        other -> other.setup().server().equals(sweep.setup().server()))
                .map(test -> alike.stream().filter(test).toList())
                .filter(matches -> matches.size() == 1)
                .map(List::getFirst)
                .findFirst();
    }

    /** Why the two cannot be compared, if they cannot. */
    static Optional<String> obstacle(Sweep one, Sweep other) {
        Curve first = one.curve();
        Curve second = other.curve();
        if (!first.axis().equals(second.axis())) {
            return differ("axes", first.axis().name(), second.axis().name());
        }
        if (first.arrivals() != null
                && second.arrivals() != null
                && !first.arrivals().equals(second.arrivals())) {
            return differ("arrival processes", first.arrivals(), second.arrivals());
        }
        Map<String, String> asked = one.setup().workload();
        Map<String, String> askedLater = other.setup().workload();
        // What one tool records and another does not is no difference.
        boolean oneTool = Objects.equals(
                one.setup().server().get("tool"), other.setup().server().get("tool"));
        for (String key : Stream.concat(asked.keySet().stream(), askedLater.keySet().stream())
                .toList()) {
            boolean both = asked.containsKey(key) && askedLater.containsKey(key);
            if ((both || (oneTool && !key.equals(Setup.DATA)))
                    && !Objects.equals(asked.get(key), askedLater.get(key))) {
                return differ(
                        "workloads",
                        key + " " + asked.getOrDefault(key, "not set"),
                        key + " " + askedLater.getOrDefault(key, "not set"));
            }
        }
        boolean described = one.setup().describesItsData() && other.setup().describesItsData();
        return described || one.lengths().resembles(other.lengths())
                ? Optional.empty()
                : differ(
                        "workloads",
                        "mean tokens " + one.lengths().describe(),
                        other.lengths().describe());
    }

    private static Optional<String> differ(String what, String before, String after) {
        return Optional.of("their " + what + " differ: " + before + " before, and " + after + " after");
    }
}
