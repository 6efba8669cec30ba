package dev.kneecap.load.client.http;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.vertx.core.Future;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.impl.UnpooledHttpClientConnection;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * One connection, which can tell whether the server read the request that it was closed under.
 *
 * <p>A server may close a kept connection just as a request leaves. That request can be sent again, but one that the
 * server read and dropped is a failure. TCP tells them apart: both begin with a FIN, and only unread data draws a reset
 * after it. So after a FIN with no response, the link waits for a round trip and writes; the write fails if the reset
 * has come. A reset with no FIN proves nothing, and stays a failure.
 */
final class Link extends ChannelInboundHandlerAdapter {
    /** Under the five seconds after which llama-server, uvicorn and Node close an idle connection. */
    private static final long MAX_IDLE_NANOS = 4_000_000_000L;
    /** A close this soon after a reply was caused by that reply, not by idleness. */
    private static final long PROMPT_CLOSE_NANOS = 100_000_000;
    /** For a server that shuts its socket down and is descheduled before it closes it. */
    private static final long RESET_GRACE_NANOS = 20_000_000;

    private final Future<HttpClientConnection> connection;
    private final IntConsumer closedAfterReplies;

    private long connectNanos;
    private long idleSinceNanos = System.nanoTime();
    private long idleNanosBeforeCall;
    private int calls;
    private int replies;
    private boolean retired;
    private boolean awaitingResponse;
    private boolean faulted;
    private boolean unread;
    private long lastProcessedStream = Long.MAX_VALUE;

    /** {@code closedAfterReplies} hears when the server closes a connection unannounced, right after its nth reply. */
    Link(Endpoint endpoint, IntConsumer closedAfterReplies, Consumer<Link> closed) {
        this.closedAfterReplies = closedAfterReplies;
        connection = endpoint.connect().map(opened -> adopt(opened, closed)).onFailure(_ -> {
            retired = true;
            closed.accept(this);
        });
    }

    private HttpClientConnection adopt(HttpClientConnection opened, Consumer<Link> closed) {
        connectNanos = System.nanoTime() - idleSinceNanos;
        idleSinceNanos += connectNanos;
        opened.exceptionHandler(_ -> retired = true);
        opened.closeHandler(_ -> {
            retired = true;
            closed.accept(this);
        });
        Channel channel = ((UnpooledHttpClientConnection) opened)
                .unwrap()
                .channelHandlerContext()
                .channel();
        if (opened.protocolVersion() == HttpVersion.HTTP_2) {
            opened.goAwayHandler(goAway -> {
                retired = true;
                lastProcessedStream = goAway.getLastStreamId();
            });
        } else {
            channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
            channel.pipeline().addFirst(this);
        }
        return opened;
    }

    Future<HttpClientConnection> connection() {
        return connection;
    }

    /** Takes a place on the link for a call, unless the link is past use. */
    boolean claim() {
        if (calls == 0 && connection.isComplete()) {
            idleNanosBeforeCall = System.nanoTime() - idleSinceNanos;
            if (idleNanosBeforeCall > MAX_IDLE_NANOS) {
                close();
            }
        }
        calls += retired ? 0 : 1;
        return !retired;
    }

    void awaitingResponse(boolean value) {
        awaitingResponse = value;
    }

    /** Gives a place back, and says whether another call may take it. */
    boolean release(int maxReplies) {
        calls--;
        replies++;
        idleSinceNanos = System.nanoTime();
        if (replies >= maxReplies) {
            close();
        }
        return !retired;
    }

    boolean provesUnread(long streamId) {
        return unread || streamId > lastProcessedStream;
    }

    void close() {
        retired = true;
        connection.onSuccess(HttpClientConnection::close);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        faulted = true;
        context.fireExceptionCaught(cause);
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (!(event instanceof ChannelInputShutdownEvent)) {
            context.fireUserEventTriggered(event);
            return;
        }
        retired = true;
        if (awaitingResponse && !faulted) {
            var _ = context.executor()
                    .schedule(() -> probe(context), connectNanos + RESET_GRACE_NANOS, TimeUnit.NANOSECONDS);
            return;
        }
        if (calls == 0) {
            noteClose(System.nanoTime() - idleSinceNanos);
        }
        var _ = context.close();
    }

    private void probe(ChannelHandlerContext context) {
        var _ = context.writeAndFlush(Unpooled.wrappedBuffer(new byte[] {'\r', '\n'}))
                .addListener(write -> {
                    unread = !write.isSuccess() && !faulted;
                    if (unread) {
                        noteClose(idleNanosBeforeCall);
                    }
                    var _ = context.close();
                });
    }

    private void noteClose(long idleNanos) {
        if (replies > 0 && idleNanos < PROMPT_CLOSE_NANOS) {
            closedAfterReplies.accept(replies);
        }
    }
}
