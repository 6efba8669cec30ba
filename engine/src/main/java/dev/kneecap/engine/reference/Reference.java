package dev.kneecap.engine.reference;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.curve.Latency;
import dev.kneecap.analysis.findings.Findings;
import dev.kneecap.analysis.validation.Score;
import dev.kneecap.engine.options.RunOptions;
import dev.kneecap.engine.run.Run;
import dev.kneecap.engine.run.RunListener;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.engine.validate.Validation;
import dev.kneecap.formats.findings.ScoreCsv;
import dev.kneecap.reports.chart.ScoreChart;
import dev.kneecap.reports.chart.ServedRateChart;
import java.util.List;

/** The manual's figures. Each is made by the same runs that a user would start. */
public enum Reference implements Keyed {
    MM1,
    QUEUES,
    BATCHED,
    KV_POOL,
    Y_AXIS,
    OFFERED_LOAD,
    SCORECARD;

    /** A seed that no method was tuned on. */
    private static final long SCORECARD_SEED = 2028;

    private static final String QUEUE_RATES = "kind=poisson,rate=1,2,3,4,5,6,7,8,9";
    private static final String STREAMS = "kind=concurrent,streams=1,8,16,32,48,64,96,128,192,256";
    private static final String SERVER = "Llama 3.1 8B on an H100";

    public Figure make() {
        return switch (this) {
            case MM1 -> Figure.ofCurves(queue("M/M/1", "exact=true"), queue("M/M/1", "exact=false"));
            case QUEUES ->
                Figure.ofCurves(
                        queue("M/M/1", "exact=true"),
                        queue("M/D/1", "service=deterministic"),
                        queue("M/M/4", "servers=4,service_rate=2.5"));
            case BATCHED -> Figure.ofCurves(findings(curve(SERVER, "kind=sim", "kind=auto"), "ttft"));
            case KV_POOL ->
                Figure.ofCurves(
                        findings(curve("the whole pool", "kind=sim", STREAMS), "e2e"),
                        findings(curve("2,000 blocks", "kind=sim,kv_blocks=2000", STREAMS), "e2e"));
            case Y_AXIS -> {
                Curve curve = curve(
                        SERVER + ", 48 slots",
                        "kind=sim,max_num_seqs=48",
                        "kind=poisson,rate=2,4,6,8,10,12,13,14,15,16");
                yield Figure.ofCurves(findings(curve, "ttft_p99"), findings(curve, "e2e"));
            }
            case OFFERED_LOAD -> {
                Curve curve = curve(SERVER, "kind=sim", "kind=poisson,rate=5,10,15,20,25,30,35,40,50,60");
                yield new Figure(
                        Figure.ofCurves(findings(curve, "ttft")).csv(), out -> ServedRateChart.writePng(curve, out));
            }
            case SCORECARD -> {
                List<Score> scores = new Validation(Validation.DEFAULT.trials(), SCORECARD_SEED)
                        .run().stream().filter(Score::isHeadline).toList();
                yield new Figure(out -> ScoreCsv.write(scores, out), out -> ScoreChart.writePng(scores, out));
            }
        };
    }

    private static Findings queue(String name, String keys) {
        return findings(curve(name, "kind=queue," + keys, QUEUE_RATES), "e2e_mean");
    }

    private static Findings findings(Curve curve, String latency) {
        return Findings.of(curve, Latency.parse(latency), List.of());
    }

    private static Curve curve(String name, String backend, String profile) {
        Curve curve = Run.execute(RunSpec.of(new RunOptions().backend(backend).profile(profile)), RunListener.NONE)
                .findings()
                .orElseThrow()
                .curve();
        return curve.named(name);
    }
}
