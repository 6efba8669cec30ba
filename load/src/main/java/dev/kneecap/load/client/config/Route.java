package dev.kneecap.load.client.config;

import dev.kneecap.analysis.BadInputException;
import java.util.Arrays;
import java.util.stream.Collectors;

/** What the client asks a server for. */
public enum Route {
    CHAT("/v1/chat/completions"),
    COMPLETIONS("/v1/completions"),
    MODELS("/v1/models"),
    HEALTH("/health"),
    METRICS("/metrics");

    private final String path;

    Route(String path) {
        this.path = path;
    }

    /** The usual path, which is also the route's name in options. */
    public String path() {
        return path;
    }

    public static Route named(String name) {
        for (Route route : values()) {
            if (route.path.equals(name)) {
                return route;
            }
        }
        String known = Arrays.stream(values()).map(Route::path).collect(Collectors.joining(", "));
        throw new BadInputException("unknown route '" + name + "'; use one of: " + known);
    }
}
