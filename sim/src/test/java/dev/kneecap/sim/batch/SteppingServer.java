package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.catalogue.SlidingWindow;
import dev.kneecap.sim.cost.Step;
import dev.kneecap.sim.cost.StepCost;
import dev.kneecap.sim.prefix.PromptPath;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The plain reference: it follows vLLM's description line by line, and visits every sequence at every step. */
final class SteppingServer {
    private static final class Running {
        int id;
        int prompt;
        int output;
        int generated;
        int computed;
        final List<PlainPool.Block> blocks = new ArrayList<>();
        PromptPath path;
        double ready;
        int cached;
        int grant;
        boolean decoding;
        double first;
        double last;
        double stall = Double.NaN;

        int tokens() {
            return prompt + generated;
        }
    }

    private final SchedulerConfig config;
    private final StepCost cost;
    private final Replies replies;
    private final List<Running> running = new ArrayList<>();
    private final Deque<Running> waiting = new ArrayDeque<>();
    private final PlainPool pool;
    private final FrontEnd frontEnd;
    private final Deque<Running> arriving = new ArrayDeque<>();
    long preemptions;
    long recomputed;
    long cachedTokens;
    private double stepSeconds;
    private double stepEnd = Double.POSITIVE_INFINITY;

    SteppingServer(Deployment deployment, Replies replies) {
        config = deployment.scheduler();
        cost = deployment.cost();
        frontEnd = deployment.frontEnd();
        this.replies = replies;
        pool = new PlainPool(config);
    }

    void send(int id, Request request, PromptPath path, double now) {
        Optional<String> refusal = config.refusal(request.promptTokens(), request.outputTokens());
        if (refusal.isPresent()) {
            replies.ended(
                    id,
                    now,
                    Reply.empty(Status.ERRORED, request.promptTokens(), new Reply.Failure(400, refusal.get())));
            return;
        }
        var sequence = new Running();
        sequence.id = id;
        sequence.prompt = request.promptTokens();
        sequence.output = request.outputTokens();
        sequence.path = path;
        sequence.ready = now + frontEnd.delaySeconds(id, running.size(), stepSeconds);
        arriving.add(sequence);
    }

    double startWork(double now) {
        while (!arriving.isEmpty() && arriving.getFirst().ready <= now) {
            waiting.add(arriving.removeFirst());
        }
        if (Double.isInfinite(stepEnd) && running.size() + waiting.size() > 0) {
            schedule();
            stepSeconds = cost.seconds(step());
            stepEnd = now + stepSeconds;
        }
        return Double.isInfinite(stepEnd) && !arriving.isEmpty() ? arriving.getFirst().ready : stepEnd;
    }

    private void schedule() {
        int budget = config.maxNumBatchedTokens();
        long preemptionsBefore = preemptions;
        for (int i = 0; i < running.size(); i++) {
            Running sequence = running.get(i);
            sequence.grant = Math.min(sequence.tokens() - sequence.computed, budget);
            while (i < running.size() && need(sequence) > pool.free()) {
                preempt(running.removeLast());
            }
            if (i < running.size()) {
                budget -= allocate(sequence);
            }
        }
        while (preemptions == preemptionsBefore
                && !waiting.isEmpty()
                && budget > 0
                && running.size() < config.maxNumSeqs()) {
            Running head = waiting.getFirst();
            int headroom = running.isEmpty() ? 0 : (int) (config.watermark() * config.kvBlocks());
            List<PlainPool.Block> hits = pool.hits(head.path, head.tokens());
            long inUse = hits.stream().filter(block -> block.holders > 0).count();
            if (pages(head.tokens()) - inUse + (long) headroom * config.window().groups() > pool.free()
                    || (!config.chunkedPrefill() && head.tokens() > budget)) {
                break;
            }
            hits.forEach(pool::hold);
            head.blocks.addAll(hits);
            head.computed = hits.size() * config.blockSize();
            head.cached = head.computed;
            head.grant = Math.min(head.tokens() - head.computed, budget);
            budget -= allocate(head);
            running.add(waiting.removeFirst());
        }
        assertThat(budget).isNotNegative();
        assertThat(running.size()).isBetween(1, config.maxNumSeqs());
    }

    private int need(Running sequence) {
        return pages(sequence.computed + sequence.grant) - sequence.blocks.size();
    }

    private int pages(int tokens) {
        return overGroups(tokens)
                .map(seen -> Math.ceilDiv(seen, config.blockSize()))
                .sum();
    }

    /** What each group of layers sees of a context. */
    private IntStream overGroups(int tokens) {
        SlidingWindow window = config.window();
        return IntStream.range(0, window.groups())
                .map(group -> group < window.fullGroups() ? tokens : Math.min(tokens, window.tokens()));
    }

    private int allocate(Running sequence) {
        Stream.generate(pool::take).limit(need(sequence)).forEach(sequence.blocks::add);
        pool.cacheFullBlocks(sequence.path, sequence.blocks, sequence.computed + sequence.grant);
        return sequence.grant;
    }

    private void preempt(Running victim) {
        preemptions++;
        recomputed += victim.computed;
        pool.release(victim.blocks);
        victim.computed = 0;
        victim.decoding = false;
        waiting.addFirst(victim);
    }

    private Step step() {
        int decodes = 0;
        double context = 0;
        int prefillTokens = 0;
        double pairs = 0;
        int completed = 0;
        for (Running sequence : running) {
            if (sequence.decoding) {
                decodes += sequence.grant;
                context += overGroups(sequence.computed + 1).average().orElseThrow();
            } else {
                prefillTokens += sequence.grant;
                pairs += IntStream.rangeClosed(1, sequence.grant)
                        .mapToDouble(
                                i -> overGroups(sequence.computed + i).average().orElseThrow())
                        .sum();
                completed += sequence.computed + sequence.grant == sequence.tokens() ? 1 : 0;
            }
        }
        return new Step(decodes, context, prefillTokens, pairs, completed);
    }

    void completeWork(double now) {
        stepEnd = Double.POSITIVE_INFINITY;
        for (Running sequence : List.copyOf(running)) {
            sequence.computed += sequence.grant;
            if (sequence.computed < sequence.tokens()) {
                continue;
            }
            if (sequence.generated == 0) {
                sequence.first = now;
                cachedTokens += sequence.cached;
                replies.firstToken(sequence.id, now);
            }
            noteGap(sequence, now);
            sequence.last = now;
            sequence.decoding = true;
            if (++sequence.generated == sequence.output) {
                running.remove(sequence);
                pool.release(sequence.blocks);
                end(sequence, Status.SUCCESSFUL, now);
            }
        }
    }

    private static void noteGap(Running sequence, double now) {
        if (sequence.generated > 0) {
            sequence.stall = Math.max(Double.isNaN(sequence.stall) ? 0 : sequence.stall, now - sequence.last);
        }
    }

    private void end(Running sequence, Status status, double now) {
        replies.ended(
                sequence.id,
                now,
                new Reply(
                        status,
                        sequence.prompt,
                        sequence.generated,
                        sequence.last - sequence.first,
                        sequence.stall,
                        null,
                        null));
    }

    private Stream<Running> unfinished() {
        return Stream.of(running, waiting, arriving).flatMap(Collection::stream);
    }

    Map<Integer, Integer> chunksReceived() {
        return unfinished().collect(Collectors.toMap(sequence -> sequence.id, sequence -> sequence.generated));
    }

    void cutOff(double now) {
        unfinished().forEach(sequence -> {
            noteGap(sequence, now);
            end(sequence, Status.INCOMPLETE, now);
        });
    }

    void windowOpened() {
        preemptions = 0;
        recomputed = 0;
        cachedTokens = 0;
    }
}
