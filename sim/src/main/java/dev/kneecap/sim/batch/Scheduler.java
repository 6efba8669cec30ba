package dev.kneecap.sim.batch;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.analysis.point.Replies;
import dev.kneecap.sim.cost.Step;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/**
 * vLLM's first-come, first-served policy, one step at a time.
 *
 * <p>Every running sequence got a token or more in the step that admitted it, so the budget always covers the decodes.
 * And a prompt that does not fit takes the rest of the budget, so at most one is ever part-way through: the latest.
 */
final class Scheduler {
    private final SchedulerConfig config;
    private final Replies replies;
    private final long watermarkPages;

    final BlockPool pool;
    final DecodeBatch decoding;
    final Deque<Sequence> waiting = new ArrayDeque<>();

    /** The sequences that the front end still holds, oldest first. */
    final Deque<Sequence> arriving = new ArrayDeque<>();

    private final List<Sequence> finishing = new ArrayList<>();
    /** The sequences that are computing their prompt, in order of admission. Between steps, one at most. */
    private final List<Sequence> prefilling = new ArrayList<>();

    long preemptions;
    long recomputedTokens;
    long promptTokens;
    long generatedTokens;
    long cachedTokens;

    private int budget;
    private int prefillTokens;
    private double prefillPairs;
    private int prefillsCompleted;

    Scheduler(SchedulerConfig config, Replies replies) {
        this.config = config;
        this.replies = replies;
        watermarkPages = ((long) (config.watermark() * config.kvBlocks()))
                * config.window().groups();
        pool = new BlockPool(config);
        decoding = new DecodeBatch(config.blockSize(), config.window());
    }

    int running() {
        return decoding.size() + prefilling.size();
    }

    int queued() {
        return waiting.size() + arriving.size();
    }

    /** Queues the sequences that have passed the front end, and says when the next will have. */
    double receive(double now) {
        while (!arriving.isEmpty() && arriving.getFirst().readySeconds <= now) {
            waiting.addLast(arriving.removeFirst());
        }
        return arriving.isEmpty() ? Double.POSITIVE_INFINITY : arriving.getFirst().readySeconds;
    }

    /** Chooses the next step's work and gives it its blocks. There must be a sequence, running or waiting. */
    Step schedule() {
        boolean preempted = false;
        while (pagesForRunning() > pool.free()) {
            // The decodes have had their turn at the idle cached blocks by the time that the pool runs out.
            pool.cache.shrinkTo(Math.max(0, pool.free() - decoding.pagesForNextStep()));
            preempt(prefilling.isEmpty() ? Objects.requireNonNull(decoding.latest()) : prefilling.getLast());
            preempted = true;
        }
        pool.take(decoding.pagesForNextStep());
        budget = config.maxNumBatchedTokens() - decoding.size();
        prefillTokens = 0;
        prefillPairs = 0;
        prefillsCompleted = 0;
        if (!prefilling.isEmpty()) {
            grantChunk(prefilling.getLast());
        }
        while (!preempted && canAdmit(budget)) {
            Sequence admitted = waiting.removeFirst();
            prefilling.add(admitted);
            pool.takeCached(admitted);
            admitted.cachedTokens = admitted.computed;
            grantChunk(admitted);
        }
        return new Step(decoding.size(), decoding.contextTokens(), prefillTokens, prefillPairs, prefillsCompleted);
    }

    private long pagesForRunning() {
        long forChunk = prefilling.isEmpty()
                ? 0
                : pagesForChunk(prefilling.getLast(), config.maxNumBatchedTokens() - decoding.size());
        return decoding.pagesForNextStep() + forChunk;
    }

    private long pagesForChunk(Sequence sequence, int tokenBudget) {
        return pool.pagesFor(sequence.computed + chunk(sequence, tokenBudget)) - pool.pagesFor(sequence.computed);
    }

    private static int chunk(Sequence sequence, int tokenBudget) {
        return Math.min(sequence.tokens() - sequence.computed, tokenBudget);
    }

    /** The head of the queue blocks those behind it, and gets in only if all its tokens would fit. */
    private boolean canAdmit(int tokenBudget) {
        Sequence head = waiting.peekFirst();
        return head != null
                && running() < config.maxNumSeqs()
                && tokenBudget >= (config.chunkedPrefill() ? 1 : head.tokens())
                && pool.pagesToAdmit(head) + (running() > 0 ? watermarkPages : 0) <= pool.free();
    }

    private void grantChunk(Sequence sequence) {
        int chunk = chunk(sequence, budget);
        pool.take(pagesForChunk(sequence, budget));
        prefillPairs += config.window().pairs(sequence.computed, chunk);
        prefillTokens += chunk;
        budget -= chunk;
        sequence.computed += chunk;
        if (sequence.claim != null) {
            sequence.claim.extendTo(sequence.computed);
        }
        prefillsCompleted += sequence.computed == sequence.tokens() ? 1 : 0;
    }

    /** The victim keeps its tokens, loses their KV entries, and goes to the front of the queue. */
    private void preempt(Sequence victim) {
        stopRunning(victim);
        preemptions++;
        recomputedTokens += victim.computed;
        pool.release(victim);
        waiting.addFirst(victim);
    }

    private boolean stopRunning(Sequence sequence) {
        if (sequence.heapIndex < 0) {
            return prefilling.remove(sequence);
        }
        decoding.remove(sequence);
        return true;
    }

    /** Ends the step that was scheduled: every sequence that has caught up yields a token. */
    void complete(double stepSeconds, double now) {
        advanceDecodes(1, stepSeconds, now);
        for (int i = 0; i < prefillsCompleted; i++) {
            Sequence sequence = prefilling.get(i);
            if (sequence.generated == 0) {
                sequence.firstTokenSeconds = now;
                promptTokens += sequence.promptTokens;
                cachedTokens += sequence.cachedTokens;
                replies.firstToken(sequence.id, now);
            } else {
                sequence.sawGap(now - sequence.lastTokenSeconds);
            }
            sequence.generated++;
            sequence.lastTokenSeconds = now;
            generatedTokens++;
            decoding.add(sequence);
        }
        if (prefillsCompleted > 0) {
            prefilling.subList(0, prefillsCompleted).clear();
        }
        for (Sequence done = decoding.finished(); done != null; done = decoding.finished()) {
            decoding.remove(done);
            if (done.claim == null) {
                end(done, Status.SUCCESSFUL, now);
            } else {
                finishing.add(done);
            }
        }
        // The order in which blocks are released is the order in which the cache forgets them.
        if (!finishing.isEmpty()) {
            finishing.sort(Comparator.comparingLong(done -> done.joinedTurn));
            finishing.forEach(done -> end(done, Status.SUCCESSFUL, now));
            finishing.clear();
        }
    }

    void advanceDecodes(int steps, double lastStepSeconds, double now) {
        decoding.advance(steps, lastStepSeconds, now);
        generatedTokens += (long) steps * decoding.size();
    }

    /** Whether the next step would only decode, and so would those after it until something finishes or arrives. */
    boolean isOnlyDecoding() {
        return prefilling.isEmpty() && decoding.size() > 0 && !canAdmit(config.maxNumBatchedTokens() - decoding.size());
    }

    /** Ends a sequence that its client gave up on, unless it has ended already. Only between steps. */
    void abort(Sequence sequence, double now) {
        if (stopRunning(sequence) || waiting.remove(sequence) || arriving.remove(sequence)) {
            end(sequence, Status.INCOMPLETE, now);
        }
    }

    /** Ends every sequence. The scheduler is not used again. */
    void abortAll(boolean midStep, double now) {
        pool.release(midStep ? decoding.pagesForNextStep() : 0);
        for (Sequence sequence : unfinished()) {
            if (sequence.heapIndex >= 0) {
                decoding.remove(sequence);
            }
            end(sequence, Status.INCOMPLETE, now);
        }
    }

    private void end(Sequence sequence, Status status, double now) {
        pool.release(sequence);
        if (status == Status.INCOMPLETE && sequence.generated > 0) {
            sequence.sawGap(now - sequence.lastTokenSeconds);
        }
        double streamSeconds = sequence.lastTokenSeconds - sequence.firstTokenSeconds;
        replies.ended(
                sequence.id,
                now,
                new Reply(
                        status,
                        sequence.promptTokens,
                        sequence.generated,
                        streamSeconds,
                        sequence.stallSeconds,
                        null,
                        null));
    }

    List<Sequence> unfinished() {
        var all = new ArrayList<>(prefilling);
        for (Sequence sequence = decoding.latest(); sequence != null; sequence = sequence.earlier) {
            all.add(sequence);
        }
        all.addAll(waiting);
        all.addAll(arriving);
        return all;
    }
}
