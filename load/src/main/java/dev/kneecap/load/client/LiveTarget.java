package dev.kneecap.load.client;

import dev.kneecap.analysis.point.Measurement;
import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.point.Target;
import dev.kneecap.analysis.point.Watcher;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.http.Endpoint;
import dev.kneecap.load.client.http.EventLoops;
import dev.kneecap.load.client.http.Pages;
import dev.kneecap.load.client.request.LengthCorrection;
import dev.kneecap.load.client.scrape.ServerView;
import dev.kneecap.load.text.Tokenizer;

/** A server that speaks OpenAI's protocol, measured one point at a time. */
public final class LiveTarget implements Target, AutoCloseable {
    private final EventLoops loops;
    private final Session session;
    private final Tokenizer tokenizer;
    private final Watcher watcher;
    private final PointRunner runner;

    private LiveTarget(EventLoops loops, Session session, Tokenizer tokenizer, Watcher watcher, PointRunner runner) {
        this.tokenizer = tokenizer;
        this.watcher = watcher;
        this.loops = loops;
        this.session = session;
        this.runner = runner;
    }

    /**
     * Reaches the server and asks what it serves, but has it generate nothing. What only a request can show, such as a
     * model that the server refuses, fails the first point at its first reply.
     *
     * @param correctLengths whether to adjust made-up prompts until the server's count of them is the length asked for
     * @param watcher called on the thread that calls {@link #measure}
     * @throws dev.kneecap.analysis.point.TargetFailedException with the cause, if the server cannot be measured
     */
    public static LiveTarget connect(
            ClientConfig config, Workload workload, Tokenizer tokenizer, boolean correctLengths, Watcher watcher) {
        var loops = new EventLoops();
        try {
            Endpoint endpoint = Endpoint.reach(loops, config);
            var pages = new Pages(endpoint);
            Session session = Preflight.open(endpoint, pages, tokenizer);
            pages.hangUp();

            var correction = new LengthCorrection(correctLengths);
            var runner = new PointRunner(session, workload, tokenizer, correction, new ServerView(pages), watcher);
            return new LiveTarget(loops, session, tokenizer, watcher, runner);
        } catch (RuntimeException e) {
            loops.close();
            throw e;
        }
    }

    /** The model that was named, or else the first that the server lists. */
    public String model() {
        return session.model();
    }

    @Override
    public Measurement measure(PointPlan plan) {
        plan.validate();
        Rehearsal.before(plan, session, tokenizer, watcher);
        return runner.measure(plan);
    }

    @Override
    public void close() {
        loops.close();
    }
}
