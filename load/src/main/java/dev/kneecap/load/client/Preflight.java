package dev.kneecap.load.client;

import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.Route;
import dev.kneecap.load.client.http.Endpoint;
import dev.kneecap.load.client.http.Pages;
import dev.kneecap.load.client.reply.ServerError;
import dev.kneecap.load.text.Tokenizer;
import java.io.IOException;
import java.util.List;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Asks a server whether it is well and what it serves. It generates nothing. */
final class Preflight {
    /** These pages take a healthy server no work, so they get less time than a first token does. */
    private static final double MAX_WAIT_SECONDS = 30;

    private static final int UNAUTHORIZED = 401;
    private static final int NOT_IMPLEMENTED = 501;

    private final ClientConfig config;
    private final Pages pages;

    private Preflight(ClientConfig config, Pages pages) {
        this.config = config;
        this.pages = pages;
    }

    static Session open(Endpoint endpoint, Pages pages, Tokenizer tokenizer) {
        ClientConfig config = endpoint.config();
        var preflight = new Preflight(config, pages);
        if (config.validateBackend()) {
            preflight.checkHealth();
        }
        List<String> models = config.validateBackend() || config.model() == null ? preflight.models() : List.of();
        return new Session(endpoint, config.model() == null ? models.getFirst() : config.model(), models, tokenizer);
    }

    static TargetFailedException keyRefused(String refusal) {
        return new TargetFailedException(refusal + "; the API key is missing, wrong or not allowed here");
    }

    private void checkHealth() {
        Pages.Page page = get(Route.HEALTH);
        if (page.status() >= 500 && page.status() != NOT_IMPLEMENTED) {
            throw new TargetFailedException("the server is not ready: " + answer(Route.HEALTH, page));
        }
    }

    /** Not empty, unless the user has named a model. */
    private List<String> models() {
        Pages.Page page = get(Route.MODELS);
        if (page.status() == UNAUTHORIZED) {
            throw keyRefused(answer(Route.MODELS, page));
        }
        List<String> models = page.isOk() ? ids(page.text()) : List.of();
        if (models.isEmpty() && config.model() == null) {
            String why = page.isOk() ? config.url(Route.MODELS) + " lists none" : answer(Route.MODELS, page);
            throw new TargetFailedException("no model was named, and " + why);
        }
        return models;
    }

    private static List<String> ids(String page) {
        try {
            return JsonMapper.shared()
                    .readTree(page)
                    .path("data")
                    .valueStream()
                    .map(model -> model.path("id").stringValue(""))
                    .filter(id -> !id.isEmpty())
                    .toList();
        } catch (JacksonException notJson) {
            return List.of();
        }
    }

    private Pages.Page get(Route route) {
        try {
            return pages.get(route, Math.min(MAX_WAIT_SECONDS, config.timeouts().firstTokenSeconds()));
        } catch (IOException e) {
            throw new TargetFailedException("cannot read " + config.url(route) + ": " + e.getMessage());
        }
    }

    private String answer(Route route, Pages.Page page) {
        return config.url(route) + " answered "
                + config.redactor().message(ServerError.parse(page.text()).describe(page.status()));
    }
}
