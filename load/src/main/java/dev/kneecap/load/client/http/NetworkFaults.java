package dev.kneecap.load.client.http;

import io.netty.channel.ConnectTimeoutException;
import io.netty.handler.ssl.NotSslRecordException;
import io.vertx.core.http.HttpClosedException;
import io.vertx.core.http.StreamResetException;
import java.net.BindException;
import java.nio.channels.ClosedChannelException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Says what a network exception means. */
public final class NetworkFaults {
    private static final Pattern EXHAUSTED = Pattern.compile(
            "Too many open files|Cannot assign requested address|Can't assign requested address|No buffer space");

    private NetworkFaults() {}

    /** Whether the client ran out of file descriptors or ports, which is no fault of the server's. */
    public static boolean isLocal(Throwable fault) {
        return causes(fault)
                .anyMatch(cause -> cause instanceof BindException
                        || EXHAUSTED.matcher(String.valueOf(cause.getMessage())).find());
    }

    public static String describe(Throwable fault) {
        Throwable root = causes(fault).toList().getLast();
        String detail =
                Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
        if (isLocal(fault)) {
            return "the client ran out of file descriptors or ports (" + detail + ")";
        }
        if (causes(fault).anyMatch(CertificateException.class::isInstance)) {
            return "its TLS certificate is not trusted (" + detail + "); verify=false skips the check";
        }
        return switch (root) {
            case NotSslRecordException _ -> "it does not speak TLS; try http://";
            case ConnectTimeoutException _ -> "connecting timed out";
            case HttpClosedException _, ClosedChannelException _ -> "the server closed the connection";
            case StreamResetException reset -> "the server reset the stream (code " + reset.getCode() + ")";
            default -> detail;
        };
    }

    private static Stream<Throwable> causes(Throwable fault) {
        return Stream.iterate(fault, Objects::nonNull, Throwable::getCause);
    }
}
