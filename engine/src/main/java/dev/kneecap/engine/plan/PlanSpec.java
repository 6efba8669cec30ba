package dev.kneecap.engine.plan;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.curve.Slo;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.plan.Candidate;
import dev.kneecap.analysis.plan.Demand;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.calibrate.Calibrate;
import dev.kneecap.engine.calibrate.CalibrateOptions;
import dev.kneecap.engine.calibrate.Calibrated;
import dev.kneecap.engine.calibrate.Reported;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.run.Workloads;
import dev.kneecap.engine.spec.DescribedServer;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.sim.calibrate.Calibration;
import dev.kneecap.sim.plan.Question;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A plan's options, checked, with the simulator fitted to any report of a live server.
 *
 * @param fitted whether it was, so that no file holds the calibration
 * @param relative whether the question's demand counts in what one replica holds, and not yet in requests a second
 * @param notes what that fit had to suppose
 * @param measuredLimit of one replica, by the report's points alone; null unless the plan is for their very requests
 */
public record PlanSpec(
        ObjectNode backendKeys,
        boolean fitted,
        DescribedServer described,
        Question question,
        boolean relative,
        Map<String, Double> pricePerGpuHour,
        List<Candidate> candidates,
        List<String> notes,
        @Nullable Estimate measuredLimit) {
    private static final Pattern DEMAND =
            Pattern.compile("(\\d*\\.?\\d+(?:e[-+]?\\d+)?)(x?)", Pattern.CASE_INSENSITIVE);

    /** Throws {@link BadInputException} for any option that cannot be honoured. */
    public static PlanSpec of(PlanOptions options) {
        ObjectNode stated = RunOptions.parse("--backend", options.backend(), "kind");
        BadInputException.require(
                !stated.has("replicas") && !stated.has("kernels"),
                "--backend: a plan finds its own replicas, and takes no kernels");
        Matcher amount = DEMAND.matcher(options.demand().strip());
        double demand = amount.matches() ? Double.parseDouble(amount.group(1)) : 0;
        BadInputException.require(
                demand >= 0.001 && demand <= 1e6,
                "--demand must be from 0.001 to 1,000,000 requests a second, or a multiple of what one replica holds, such as 10x");
        BadInputException.require(
                options.headroom() >= 0 && options.headroom() <= 5,
                "--headroom must be a share from 0 to 5, such as 0.2");
        Map<String, Double> prices = Candidates.prices(options);
        RunSpec run = RunSpec.of(options.requests());

        Optional<Reported> report = Optional.ofNullable(options.report()).map(Calibrate::reported);
        Workload workload = options.requests().has("data")
                ? Workloads.lengths(run)
                : report.map(Reported::workload)
                        .orElseThrow(() -> new BadInputException(
                                "--data is required, as in --data prompt_tokens=1024,output_tokens=256"));
        List<Slo> slos = options.slos().isEmpty()
                ? report.map(each -> each.sweep().slos()).orElse(List.of())
                : options.slos();
        Demand asked = demand(demand, slos, options, workload);
        Optional<ObjectNode> own = report.flatMap(Reported::server).filter(_ -> !stated.has("calibration"));
        ObjectNode keys = own.map(saved -> saved.setAll(stated)).orElse(stated);
        Optional<Path> toFit = Optional.ofNullable(options.report()).filter(_ -> own.isEmpty());
        // The fit takes a while, so all that can be refused without it is refused first.
        Candidates.check(options, stated, toFit.isPresent() && !stated.has("model"));
        Optional<Calibrated> fit = toFit.map(file -> Calibrate.execute(CalibrateOptions.of(file, options.backend())));
        DescribedServer described = fit.map(each -> each.file().described()).orElseGet(() -> described(keys));
        // Prices search the hardware of a simulated report, as they do that of a calibration.
        ObjectNode fixed = keys.deepCopy().remove(List.of("gpu", "tp")).setAll(stated);
        var candidates = new Candidates(options, fixed, described);
        Calibration calibration = described.calibration();
        return new PlanSpec(
                keys,
                fit.isPresent(),
                described,
                new Question(
                        described.server(),
                        calibration == null ? null : calibration.knowing(candidates::sets),
                        workload,
                        asked,
                        run.seed().value()),
                !amount.group(2).isEmpty(),
                prices,
                candidates.list(),
                fit.map(Calibrated::notes).orElse(List.of()),
                report.filter(_ -> fit.isPresent() && !options.requests().has("data"))
                        .map(each -> each.limitUnder(asked.slos()))
                        .orElse(null));
    }

    private static DescribedServer described(ObjectNode keys) {
        BadInputException.require(
                keys.has("model") || keys.has("calibration"),
                "name the report of a run, or give --backend a model or a calibration");
        return new Fields("--backend", keys).read(fields -> {
            fields.only("kind", "sim");
            return DescribedServer.read(fields);
        });
    }

    private static Demand demand(double amount, List<Slo> asked, PlanOptions options, Workload workload) {
        BadInputException.require(!asked.isEmpty(), "--slo is required, as in --slo ttft_p95=500ms");
        List<Slo> slos = asked.stream()
                .map(slo -> new Slo(named(slo.latency()), slo.limitMs()))
                .toList();
        double outputTokens = Objects.requireNonNull(Workloads.means(workload).output());
        BadInputException.require(
                outputTokens > 1
                        || slos.stream()
                                .allMatch(slo -> Set.of(Latency.Metric.TTFT, Latency.Metric.E2E)
                                        .contains(slo.latency().metric())),
                "--slo: replies of one token have no TPOT and no stall");
        return new Demand(
                amount,
                outputTokens,
                options.headroom(),
                slos,
                named(Objects.requireNonNullElse(
                        options.latency(), slos.getFirst().latency())));
    }

    private static Latency named(Latency latency) {
        return latency.statistic() == Latency.Statistic.TYPICAL
                ? new Latency(latency.metric(), Latency.Statistic.P50)
                : latency;
    }

    /** Whether nothing is searched but the number of replicas. */
    public boolean onlyCounts() {
        return candidates.equals(List.of(Candidates.of(described.server())));
    }
}
