package dev.kneecap.analysis.point;

/** A target cannot be measured, as when its server is unreachable. The message is shown as it is. */
public final class TargetFailedException extends RuntimeException {
    public TargetFailedException(String message) {
        super(message);
    }

    public TargetFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
