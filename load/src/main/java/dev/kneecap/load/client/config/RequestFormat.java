package dev.kneecap.load.client.config;

/** The two ways to ask for text. */
public enum RequestFormat {
    CHAT(Route.CHAT),
    COMPLETIONS(Route.COMPLETIONS);

    private final Route route;

    RequestFormat(Route route) {
        this.route = route;
    }

    public Route route() {
        return route;
    }
}
