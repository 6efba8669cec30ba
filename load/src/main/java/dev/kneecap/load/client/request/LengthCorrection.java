package dev.kneecap.load.client.request;

import org.apache.commons.math3.stat.regression.SimpleRegression;

/**
 * Learns how a server's count of a prompt relates to ours, as a line: its slope is the difference between the
 * tokenizers, and its intercept the chat template. Any thread may use it.
 *
 * <p>While all prompts have had one length and one count, a template looks just like a server that reports a constant.
 * Then only an occasional prompt is changed, to see whether the count follows.
 */
public final class LengthCorrection {
    /** No tokenizer packs text much more tightly than ours; a count that rises more slowly is not a real one. */
    private static final double MIN_SLOPE = 0.5;

    private static final double MAX_SLOPE_ERROR = 0.1;
    private static final double MAX_PROBE_GROWTH = 1.1;
    private static final int PROMPTS_PER_PROBE = 8;
    /** Shared text is shared only while its length stays the same, so its scale ignores small changes. */
    private static final double SCALE_TOLERANCE = 0.05;

    /** A prompt that is out by this share, and by more tokens than a chat template has, is another workload. */
    private static final double FAR_OFF_SHARE = 0.25;

    private static final int FAR_OFF_TOKENS = 64;

    private enum State {
        UNINFORMED,
        PROBING,
        CORRECTING,
        IGNORED
    }

    private final boolean enabled;
    private final SimpleRegression line = new SimpleRegression();
    private State state = State.UNINFORMED;
    private double ownSum;
    private double serverSum;
    private double slope = 1;
    private double intercept;
    private double scale = 1;
    private int promptsSinceProbe;
    private boolean firstWasFarOff;
    private volatile int revision;

    public LengthCorrection(boolean enabled) {
        this.enabled = enabled;
    }

    synchronized void observe(int ownTokens, int serverTokens) {
        if (!enabled) {
            return;
        }
        if (state == State.UNINFORMED) {
            firstWasFarOff = Math.abs(serverTokens - ownTokens) > Math.max(FAR_OFF_TOKENS, FAR_OFF_SHARE * ownTokens);
        }
        line.addData(ownTokens, serverTokens);
        ownSum += ownTokens;
        serverSum += serverTokens;
        State before = state;
        fit();
        double wanted = state == State.CORRECTING ? slope : 1;
        scale = Math.abs(wanted / scale - 1) > SCALE_TOLERANCE ? wanted : scale;
        if (state != before || Long.bitCount(line.getN()) == 1) {
            promptsSinceProbe = 0;
            revision++;
        }
    }

    private void fit() {
        boolean countVaried = line.getTotalSumSquares() > 0;
        boolean lengthVaried = line.getXSumSquares() > 0;
        double error = countVaried ? line.getSlopeStdErr() : 0;
        slope = serverSum / ownSum;
        intercept = 0;
        if (lengthVaried && line.getSlope() + 3 * error < MIN_SLOPE) {
            state = State.IGNORED;
        } else if (lengthVaried && error < MAX_SLOPE_ERROR * line.getSlope()) {
            state = State.CORRECTING;
            slope = line.getSlope();
            intercept = line.getIntercept();
        } else if (countVaried) {
            state = slope < MIN_SLOPE ? State.IGNORED : State.CORRECTING;
        } else {
            state = State.PROBING;
        }
    }

    /** Whether the first prompts were far from the lengths asked for, and new ones will not be. */
    public synchronized boolean hasMendedBadStart() {
        return firstWasFarOff && state == State.CORRECTING;
    }

    /** Changes when prompts that were written earlier are worth writing again. */
    int revision() {
        return revision;
    }

    /** How many of our tokens make a whole prompt that the server counts as {@code asked}. */
    synchronized int wholePrompt(int asked) {
        double tokens = switch (state) {
            case UNINFORMED, IGNORED -> asked;
            case CORRECTING -> Math.min((asked - intercept) / slope, asked / MIN_SLOPE);
            case PROBING ->
                promptsSinceProbe++ % PROMPTS_PER_PROBE == 0
                        ? Math.min(asked / slope, Math.ceil(asked * MAX_PROBE_GROWTH))
                        : asked;
        };
        return (int) Math.max(1, Math.round(tokens));
    }

    synchronized int serverCount(int ownTokens) {
        return state == State.CORRECTING ? (int) Math.max(1, Math.round(slope * ownTokens + intercept)) : ownTokens;
    }

    /** Like {@link #wholePrompt}, for a part of a prompt, which has no template of its own. */
    synchronized int part(int asked) {
        return (int) Math.max(1, Math.round(asked / scale));
    }
}
