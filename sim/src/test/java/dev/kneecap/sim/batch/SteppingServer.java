package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.analysis.point.ServerStats;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.sim.clock.SimulatedServer;
import dev.kneecap.sim.cost.Step;
import dev.kneecap.sim.cost.StepCost;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The plain reference: it follows vLLM's description line by line, and visits every sequence at every step. */
final class SteppingServer implements SimulatedServer {
    private static final class Running {
        int id;
        int prompt;
        int output;
        int generated;
        int computed;
        int blocks;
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
    private int free;
    private long preemptions;
    private long recomputed;
    private ServerStats stats;
    private double stepEnd = Double.POSITIVE_INFINITY;

    SteppingServer(SchedulerConfig config, StepCost cost, Replies replies) {
        this.config = config;
        this.cost = cost;
        this.replies = replies;
        free = config.usableBlocks();
    }

    @Override
    public void send(int id, Request request, double now) {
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
        waiting.add(sequence);
    }

    @Override
    public double startWork(double now, double horizonSeconds) {
        if (Double.isInfinite(stepEnd) && running.size() + waiting.size() > 0) {
            schedule();
            stepEnd = now + cost.seconds(step());
        }
        return stepEnd;
    }

    private void schedule() {
        int budget = config.maxNumBatchedTokens();
        long preemptionsBefore = preemptions;
        for (int i = 0; i < running.size(); i++) {
            Running sequence = running.get(i);
            sequence.grant = Math.min(sequence.tokens() - sequence.computed, budget);
            while (i < running.size() && need(sequence) > free) {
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
            if (Math.ceilDiv(head.tokens(), config.blockSize()) + headroom > free
                    || (!config.chunkedPrefill() && head.tokens() > budget)) {
                break;
            }
            head.grant = Math.min(head.tokens(), budget);
            budget -= allocate(head);
            running.add(waiting.removeFirst());
        }
        assertThat(budget).isNotNegative();
        assertThat(running.size()).isBetween(1, config.maxNumSeqs());
        assertThat(free + running.stream().mapToInt(sequence -> sequence.blocks).sum())
                .isEqualTo(config.usableBlocks());
    }

    private int need(Running sequence) {
        return Math.ceilDiv(sequence.computed + sequence.grant, config.blockSize()) - sequence.blocks;
    }

    private int allocate(Running sequence) {
        int blocks = need(sequence);
        free -= blocks;
        sequence.blocks += blocks;
        return sequence.grant;
    }

    private void preempt(Running victim) {
        preemptions++;
        recomputed += victim.computed;
        free += victim.blocks;
        victim.blocks = 0;
        victim.computed = 0;
        victim.decoding = false;
        waiting.addFirst(victim);
    }

    private Step step() {
        int decodes = 0;
        long context = 0;
        int prefillTokens = 0;
        double pairs = 0;
        int completed = 0;
        for (Running sequence : running) {
            if (sequence.decoding) {
                decodes += sequence.grant;
                context += sequence.computed + 1;
            } else {
                prefillTokens += sequence.grant;
                pairs += IntStream.rangeClosed(1, sequence.grant)
                        .mapToDouble(i -> sequence.computed + i)
                        .sum();
                completed += sequence.computed + sequence.grant == sequence.tokens() ? 1 : 0;
            }
        }
        return new Step(decodes, context, prefillTokens, pairs, completed);
    }

    @Override
    public void completeWork(double now) {
        stepEnd = Double.POSITIVE_INFINITY;
        for (Running sequence : List.copyOf(running)) {
            sequence.computed += sequence.grant;
            if (sequence.computed < sequence.tokens()) {
                continue;
            }
            if (sequence.generated == 0) {
                sequence.first = now;
                replies.firstToken(sequence.id, now);
            }
            noteGap(sequence, now);
            sequence.last = now;
            sequence.decoding = true;
            if (++sequence.generated == sequence.output) {
                running.remove(sequence);
                free += sequence.blocks;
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
        return Stream.concat(running.stream(), waiting.stream());
    }

    @Override
    public Map<Integer, Integer> chunksReceived() {
        return unfinished().collect(Collectors.toMap(sequence -> sequence.id, sequence -> sequence.generated));
    }

    @Override
    public void cutOff(double now) {
        unfinished().forEach(sequence -> {
            noteGap(sequence, now);
            end(sequence, Status.INCOMPLETE, now);
        });
    }

    @Override
    public void windowOpened(double now) {
        preemptions = 0;
        recomputed = 0;
    }

    @Override
    public void windowClosed(double now) {
        stats = new ServerStats(null, null, null, preemptions, recomputed, null, null);
    }

    @Override
    public ServerStats stats() {
        return stats;
    }
}
