package dev.kneecap.load.client.request;

import dev.kneecap.analysis.point.PointPlan;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.load.text.Tokenizer;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * One point's requests, whose prompts a thread of its own writes ahead of their time. {@link #isReady} and
 * {@link #stop} are for any thread, and the rest is for the one that sends.
 */
public final class PromptFeed implements Iterator<Request>, AutoCloseable {
    /** Enough to ride out a pause of the writing thread when replies are quick. */
    private static final int MIN_AHEAD = 256;

    private static final long MAX_BYTES_AHEAD = Runtime.getRuntime().maxMemory() / 8;
    private static final long SPARE_BYTES_AHEAD = 32 << 20;
    /** How long the clock waits for prompts beyond those that it needs at once. */
    private static final long HEAD_START_NANOS = 500_000_000;

    private static final double REWRITE_TOLERANCE = 0.002;

    private sealed interface Entry {}

    /** The conversation is swapped for another when more is known about lengths. */
    private record Written(Request request, AtomicReference<Conversation> conversation, long bytes) implements Entry {}

    private record End(@Nullable Throwable fault) implements Entry {}

    private final BlockingQueue<Entry> ahead = new LinkedBlockingQueue<>();
    private final AtomicLong bytesAhead = new AtomicLong();
    private final IdentityHashMap<Request, AtomicReference<Conversation>> taken = new IdentityHashMap<>();
    private final LengthCorrection correction;
    private final int needed;
    private final int capacity;
    private final long startNanos = System.nanoTime();
    private final Thread thread;
    private volatile boolean caughtUp;
    private volatile boolean closed;
    private @Nullable Entry head;
    private long waitedNanos;

    /** {@code needed} is how many requests the point sends in its first moments. */
    public PromptFeed(
            Workload workload,
            PointPlan plan,
            int needed,
            Tokenizer tokenizer,
            boolean freshPrompts,
            LengthCorrection correction) {
        this.correction = correction;
        // The driver looks one request ahead.
        this.needed = needed + 1;
        capacity = (int) Math.min(Math.max(MIN_AHEAD, 2L * this.needed), plan.requestLimit() + 2L);
        thread = Thread.ofPlatform().name("kneecap-prompts").daemon().unstarted(() -> {
            try {
                write(
                        workload.requests(plan.seed()),
                        new ConversationWriter(tokenizer, plan, freshPrompts, correction));
            } catch (RuntimeException | Error fault) {
                ahead.add(new End(fault));
            }
            caughtUp = true;
        });
        thread.start();
    }

    private void write(Iterator<Request> requests, ConversationWriter writer) {
        int revision = correction.revision();
        boolean more = true;
        while (!closed) {
            if (revision != correction.revision()) {
                revision = correction.revision();
                rewrite(writer, revision);
            } else if (!more || isFull()) {
                caughtUp = true;
                LockSupport.park();
            } else if (requests.hasNext()) {
                Request request = distinct(requests.next());
                Conversation conversation = writer.write(request, writer.openingTokens(request));
                bytesAhead.addAndGet(conversation.bytes());
                ahead.add(new Written(request, new AtomicReference<>(conversation), conversation.bytes()));
            } else {
                more = false;
                ahead.add(new End(null));
            }
        }
    }

    private boolean isFull() {
        int count = ahead.size();
        long limit = count < 2L * needed ? MAX_BYTES_AHEAD : SPARE_BYTES_AHEAD;
        return count >= capacity || bytesAhead.get() > limit;
    }

    private void rewrite(ConversationWriter writer, int revision) {
        for (Entry entry : ahead) {
            if (closed || revision != correction.revision()) {
                return;
            }
            if (entry instanceof Written written) {
                int tokens = writer.openingTokens(written.request());
                int had = Objects.requireNonNull(written.conversation().get()).openingTokens();
                if (Math.abs(tokens - had) > REWRITE_TOLERANCE * tokens) {
                    written.conversation().set(writer.write(written.request(), tokens));
                }
            }
        }
    }

    /** Requests are told apart by identity, and a workload may hand out the same one many times. */
    private static Request distinct(Request request) {
        Request.Turn next = request.next();
        return new Request(
                request.promptTokens(),
                request.outputTokens(),
                request.arrivalSeconds(),
                request.content(),
                next == null ? null : new Request.Turn(next.delaySeconds(), distinct(next.request())));
    }

    /** Whether the clock may start. */
    public boolean isReady() {
        return caughtUp || (ahead.size() >= needed && System.nanoTime() - startNanos > HEAD_START_NANOS);
    }

    /** Blocks if the writing has fallen behind, and throws what the workload threw. */
    @Override
    public boolean hasNext() {
        if (head == null) {
            head = ahead.poll();
        }
        if (head == null) {
            head = awaitEntry();
        }
        if (head instanceof End(Throwable fault) && fault != null) {
            throw fault instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(fault);
        }
        return head instanceof Written;
    }

    private Entry awaitEntry() {
        long from = System.nanoTime();
        LockSupport.unpark(thread);
        try {
            return ahead.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new End(e);
        } finally {
            waitedNanos += System.nanoTime() - from;
        }
    }

    @Override
    public Request next() {
        if (!hasNext() || !(head instanceof Written written)) {
            throw new NoSuchElementException();
        }
        head = null;
        bytesAhead.addAndGet(-written.bytes());
        // Waking the thread for a batch costs less than waking it for each prompt.
        if (4L * ahead.size() <= 3L * capacity) {
            LockSupport.unpark(thread);
        }
        taken.put(written.request(), written.conversation());
        return written.request();
    }

    /** The conversation that a request is the next turn of. */
    public Conversation conversationOf(Request request) {
        return Objects.requireNonNull(
                Objects.requireNonNull(taken.remove(request)).get());
    }

    /** Takes note of the server's count of a conversation's latest prompt. */
    public void counted(Conversation conversation, int serverTokens) {
        if (conversation.teachesLengths()) {
            int revision = correction.revision();
            correction.observe(conversation.ownTokens(), serverTokens);
            if (revision != correction.revision()) {
                LockSupport.unpark(thread);
            }
        }
    }

    /** What the server would count the latest prompt as, for a reply that ended before it said. */
    public int expectedTokens(Conversation conversation) {
        return conversation.teachesLengths()
                ? correction.serverCount(conversation.ownTokens())
                : conversation.ownTokens();
    }

    /** Makes a reply part of the history that {@code nextTurn} will carry. */
    public void answered(Conversation conversation, String reply, int tokens, Request nextTurn) {
        conversation.hear(reply, tokens);
        taken.put(nextTurn, new AtomicReference<>(conversation));
    }

    /** How long requests have had to wait for their prompts. */
    public double waitedSeconds() {
        return waitedNanos / 1e9;
    }

    @Override
    public void close() {
        stop();
    }

    /** Ends the writing, and any wait for it. */
    public void stop() {
        closed = true;
        ahead.add(new End(null));
        LockSupport.unpark(thread);
    }
}
