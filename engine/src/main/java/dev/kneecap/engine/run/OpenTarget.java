package dev.kneecap.engine.run;

import dev.kneecap.analysis.load.Load;
import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.theory.ExactQueue;
import dev.kneecap.analysis.workload.Trace;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.spec.Backend;
import dev.kneecap.engine.spec.Data;
import dev.kneecap.engine.spec.HttpBackend;
import dev.kneecap.engine.spec.QueueBackend;
import dev.kneecap.engine.spec.RunSpec;
import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.load.client.LiveTarget;
import dev.kneecap.load.text.Tokenizer;
import dev.kneecap.sim.queue.SimulatedQueue;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A run's target with all that it holds open: connections, a tokenizer, a file of prompts. */
final class OpenTarget implements Target, AutoCloseable {
    private final RunSpec spec;
    private final Watcher watcher;
    private final Deque<Runnable> closers = new ArrayDeque<>();
    private @Nullable Tokenizer tokenizer;
    private @Nullable Workload workload;
    private @Nullable LiveTarget live;

    private OpenTarget(RunSpec spec, Watcher watcher) {
        this.spec = spec;
        this.watcher = watcher;
    }

    static OpenTarget of(RunSpec spec, Watcher watcher) {
        var target = new OpenTarget(spec, watcher);
        try {
            if (spec.backend() instanceof HttpBackend http) {
                target.connect(http);
            }
            return target;
        } catch (RuntimeException e) {
            target.close();
            throw e;
        }
    }

    private void connect(HttpBackend http) {
        live = LiveTarget.connect(http.client(), workload(), tokenizer(), spec.correctsLengths(), watcher);
        closers.push(live::close);
    }

    @Override
    public Measurement measure(PointPlan plan) {
        Backend backend = plan.setting() == null
                ? spec.backend()
                : Objects.requireNonNull(spec.variants().get(plan.setting()));
        Target target = switch (backend) {
            case HttpBackend _ -> Objects.requireNonNull(live);
            case SimBackend sim -> sim.deployment().target(workload(), watcher);
            case QueueBackend queue when queue.exact() -> new ExactQueue(queue.queue());
            case QueueBackend queue -> {
                var simulated = new SimulatedQueue(queue.queue(), watcher);
                yield plan.load() instanceof Load.Replay && workload() instanceof Trace trace
                        ? simulated.replaying(trace)
                        : simulated;
            }
        };
        return target.measure(plan);
    }

    private Workload workload() {
        if (workload == null) {
            workload = switch (spec.data()) {
                case Data.Lengths lengths -> lengths.workload();
                case Data.Prompts prompts -> {
                    var file = new PromptWorkload(prompts, tokenizer());
                    closers.push(file::close);
                    yield spec.isLive() ? file : file.lengths();
                }
                case Data.None _ -> throw new IllegalStateException("only a queue runs without data");
            };
        }
        return workload;
    }

    private Tokenizer tokenizer() {
        if (tokenizer == null) {
            tokenizer = spec.tokenizer() == null ? Tokenizer.bundled() : Tokenizer.load(spec.tokenizer());
            closers.push(tokenizer::close);
        }
        return tokenizer;
    }

    @Nullable
    String model() {
        if (live != null) {
            return live.model();
        }
        return spec.backend() instanceof SimBackend sim ? sim.deployment().modelName() : null;
    }

    String subject() {
        return live != null
                ? "Measured: " + live.model() + " at " + spec.backend().description()
                : (spec.backend() instanceof QueueBackend queue && queue.exact() ? "Solved: " : "Simulated: ")
                        + spec.backend().description();
    }

    @Override
    public void close() {
        closers.forEach(Runnable::run);
    }
}
