package dev.kneecap.formats.tools;

import dev.kneecap.analysis.curve.Caveat;
import dev.kneecap.analysis.result.Trial;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One run, as a file gives it.
 *
 * @param derived whether its throughput had to be worked out
 * @param cap the most requests in flight that an open loop's client allowed
 * @param labels every setting and label that the file gives, any of which may be the one that was swept
 */
public record ToolRun(
        Series series,
        Trial trial,
        boolean derived,
        @Nullable Double cap,
        Map<String, String> labels) {

    /** The same run on another axis. */
    public ToolRun at(Series other, double load, Set<Caveat> caveats) {
        return new ToolRun(other, trial.at(load, caveats), derived, null, labels);
    }
}
