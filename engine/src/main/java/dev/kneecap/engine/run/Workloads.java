package dev.kneecap.engine.run;

import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.result.Lengths;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.spec.Data;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.load.text.Tokenizer;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A run's data as the simulator takes it. */
public final class Workloads {
    private static final int MAX_PROMPTS = 20_000;

    private Workloads() {}

    /** Over its first conversations, each turn counting as a request. */
    public static Lengths means(Workload workload) {
        Iterator<Request> openings = workload.requests(PointPlan.DEFAULT_SEED);
        List<Request> requests = Stream.generate(openings::next)
                .flatMap(first -> Stream.iterate(first, Objects::nonNull, Workloads::nextTurn))
                .limit(MAX_PROMPTS)
                .toList();
        return new Lengths(
                requests.stream().collect(Collectors.averagingInt(Request::promptTokens)),
                requests.stream().collect(Collectors.averagingInt(Request::outputTokens)),
                requests.size());
    }

    private static @Nullable Request nextTurn(Request request) {
        return request.next() == null ? null : request.next().request();
    }

    /** Lengths alone, with no file left open: any thread or machine can read them. */
    public static Workload lengths(RunSpec spec) {
        if (!(spec.data() instanceof Data.Prompts prompts)) {
            return ((Data.Lengths) spec.data()).workload();
        }
        try (Tokenizer tokenizer = spec.tokenizer() == null ? Tokenizer.bundled() : Tokenizer.load(spec.tokenizer());
                var file = new PromptWorkload(prompts, tokenizer)) {
            Iterator<Request> requests = file.lengths().requests(0);
            return new Trace(Stream.generate(requests::next).limit(MAX_PROMPTS).toList());
        }
    }
}
