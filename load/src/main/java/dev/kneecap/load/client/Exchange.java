package dev.kneecap.load.client;

import dev.kneecap.analysis.workload.Request;
import dev.kneecap.load.client.config.Timeouts;
import dev.kneecap.load.client.http.Call;
import dev.kneecap.load.client.http.NetworkFaults;
import dev.kneecap.load.client.reply.ReplyReader;
import dev.kneecap.load.client.request.Conversation;
import io.vertx.core.buffer.Buffer;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** One request of a point, from its sending to the end of its reply. It lives on the measuring loop. */
final class Exchange implements Call.Listener {
    /** The body usually ends right after {@code [DONE]}, which frees its connection for the user's next request. */
    private static final long BODY_END_MILLIS = 5;
    /** A body that is still open this long after its reply ended costs its connection. */
    private static final long LINGER_MILLIS = 1000;

    final int id;
    final Request request;
    final Conversation conversation;
    final ReplyReader reader;

    private final LivePoint point;
    private final Call call;
    private final double sentSeconds;
    private boolean sawToken;

    private boolean reported;
    private long timer = -1;

    Exchange(LivePoint point, int id, Request request, Conversation conversation, ReplyReader reader, double now) {
        this.point = point;
        this.id = id;
        this.request = request;
        this.conversation = conversation;
        this.reader = reader;
        sentSeconds = now;
        call = point.callFor(conversation, request, this);
    }

    void start() {
        call.start();
    }

    @Override
    public void began(int status, @Nullable String location) {
        reader.began(status);
        if (location != null) {
            reader.redirected(Call.notFollowed(location));
            abandon();
        } else if (status / 100 == 2) {
            point.accepted();
        }
    }

    @Override
    public void received(Buffer bytes) {
        if (reader.isOver()) {
            return;
        }
        double now = point.now();
        int length = bytes.length();
        byte[] scratch = point.scratch(length);
        bytes.getBytes(0, length, scratch, 0);
        reader.feed(scratch, length, now);
        noteFirstToken(now);
        if (reader.hasFailed()) {
            abandon();
        } else if (reader.isOver()) {
            timer = point.vertx().setTimer(BODY_END_MILLIS, _ -> {
                timer = point.vertx().setTimer(LINGER_MILLIS, _ -> call.cancel());
                report();
            });
        }
    }

    private void noteFirstToken(double now) {
        if (!sawToken && reader.chunks() > 0) {
            sawToken = true;
            point.firstToken(id, now);
        }
    }

    @Override
    public void ended() {
        if (timer >= 0) {
            point.vertx().cancelTimer(timer);
        }
        double now = point.now();
        reader.end(now);
        noteFirstToken(now);
        report();
    }

    @Override
    public void failed(Throwable fault) {
        if (NetworkFaults.isLocal(fault)) {
            point.exhausted();
        }
        reader.broke((sawToken ? "truncated: " : "no reply: ") + NetworkFaults.describe(fault), point.now());
        abandon();
    }

    void checkTimeout(Timeouts timeouts, double now) {
        double limit = sawToken ? timeouts.stallSeconds() : timeouts.firstTokenSeconds();
        if (now - (sawToken ? reader.lastTokenSeconds() : sentSeconds) > limit) {
            String seconds = BigDecimal.valueOf(limit).stripTrailingZeros().toPlainString();
            reader.broke("timed out: no " + (sawToken ? "further" : "first") + " token in " + seconds + " s", now);
            abandon();
        }
    }

    private void abandon() {
        call.cancel();
        report();
    }

    private void report() {
        if (!reported) {
            reported = true;
            point.ended(this);
        }
    }

    /** The point is over, and takes the reply as it stands. */
    void cutOff() {
        reported = true;
        call.cancel();
    }
}
