package dev.kneecap.analysis.validation;

import dev.kneecap.analysis.curve.Capacity;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Reading;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.curve.Tradeoff;
import dev.kneecap.analysis.curve.Wall;
import dev.kneecap.analysis.knee.CapacityEstimate;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.knee.KneeStatus;
import dev.kneecap.analysis.knee.Kneedle;
import dev.kneecap.analysis.knee.PowerKnee;
import dev.kneecap.analysis.knee.SaturationKnee;
import dev.kneecap.analysis.knee.SegmentedKnee;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Kneecap's finders and its peers', as they are scored. */
public final class Finders {

    public static final String GUIDELLM = "GuideLLM segmented";

    private Finders() {}

    /** By name, in the order to show them. */
    public static Map<String, KneeFinder> builtIn() {
        var finders = new LinkedHashMap<String, KneeFinder>();
        finders.put(
                "Kneecap saturation",
                after(KnownServer::saturation, curve -> saturation(SaturationKnee.find(curve, Wall.of(curve)))));
        finders.put(GUIDELLM, curve -> bare(SegmentedKnee.fit(Reading.of(curve)).knee()));
        finders.put(
                "Kneedle",
                curve -> Kneedle.find(Reading.of(curve)).stream()
                        .mapToObj(load -> new Estimate(load, null))
                        .findFirst());
        finders.put("Kneecap power", after(Finders::truePower, curve -> {
            PowerKnee knee = power(curve);
            return Optional.ofNullable(knee.interpolated())
                    .filter(_ -> knee.interval() != null)
                    .map(load -> new Estimate(load, knee.interval()));
        }));
        finders.put("nanoserve power", after(Finders::truePower, curve -> {
            PowerKnee knee = power(curve);
            return bare(knee.bracketed() ? knee.knee() : null);
        }));
        return finders;
    }

    /** Finds where the mean latency reaches a limit. */
    static KneeFinder capacity(Slo slo) {
        return after(
                server -> OptionalDouble.of(server.capacity(slo)),
                curve -> Optional.ofNullable(Capacity.of(curve, List.of(slo)).value())
                        .flatMap(capacity -> CapacityEstimate.of(curve, capacity)));
    }

    static Optional<Estimate> saturation(SaturationKnee knee) {
        return Optional.ofNullable(knee.knee())
                .filter(_ -> knee.status() == KneeStatus.OK)
                .map(load -> new Estimate(load, knee.interval()));
    }

    static Optional<Estimate> bare(@Nullable Double load) {
        return Optional.ofNullable(load).map(known -> new Estimate(known, null));
    }

    private static PowerKnee power(Curve curve) {
        Tradeoff tradeoff = Tradeoff.of(curve, KnownServer.LATENCY).value();
        return tradeoff == null ? PowerKnee.none("no latency") : PowerKnee.find(curve, tradeoff);
    }

    private static OptionalDouble truePower(KnownServer server) {
        return server.family() == Family.NO_KNEE ? OptionalDouble.empty() : OptionalDouble.of(server.powerKnee());
    }

    private static KneeFinder after(Function<KnownServer, OptionalDouble> truth, KneeFinder finder) {
        return new KneeFinder() {
            @Override
            public Optional<Estimate> find(Curve curve) {
                return finder.find(curve);
            }

            @Override
            public OptionalDouble truth(KnownServer server) {
                return truth.apply(server);
            }
        };
    }
}
