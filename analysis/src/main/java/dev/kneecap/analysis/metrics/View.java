package dev.kneecap.analysis.metrics;

import dev.kneecap.analysis.Keyed;
import dev.kneecap.analysis.log.Status;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;

/** Which requests a summary covers. */
public enum View implements Keyed {
    SUCCESSFUL(Status.SUCCESSFUL),
    ERRORED(Status.ERRORED),
    INCOMPLETE(Status.INCOMPLETE),
    TOTAL(Status.values());

    private final int mask;

    View(Status... statuses) {
        mask = Population.mask(statuses);
    }

    static <T> Map<View, T> each(Function<View, T> figure) {
        var figures = new EnumMap<View, T>(View.class);
        for (View view : values()) {
            figures.put(view, figure.apply(view));
        }
        return figures;
    }

    int mask() {
        return mask;
    }
}
