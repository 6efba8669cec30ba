package dev.kneecap.load.client;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.point.TargetFailedException;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.RequestFormat;
import dev.kneecap.load.client.http.Endpoint;
import dev.kneecap.load.client.reply.ReplyReader;
import dev.kneecap.load.text.Tokenizer;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What a run has learned about how its server wants to be asked. Until the server has accepted one request, a refusal
 * that every other request would meet too ends the run, or makes it try the other route.
 */
final class Session {
    private static final Set<Integer> NO_ROUTE = Set.of(404, 405);
    private static final Set<Integer> NO_ENTRY = Set.of(401, 403, 407);
    private static final int MODELS_SHOWN = 10;

    /** The point must start again, with the format that the session has moved to. */
    static final class FormatChanged extends RuntimeException {}

    private final Endpoint endpoint;
    private final String model;
    private final List<String> listedModels;
    private final ReplyReader.Shared readers;
    private RequestFormat format;
    private boolean accepted;
    private String earlierRefusal = "";

    Session(Endpoint endpoint, String model, List<String> listedModels, Tokenizer tokenizer) {
        this.endpoint = endpoint;
        this.model = model;
        this.listedModels = listedModels;
        readers = new ReplyReader.Shared(tokenizer, endpoint.config().redactor());
        format = Objects.requireNonNullElse(endpoint.config().format(), RequestFormat.CHAT);
    }

    Endpoint endpoint() {
        return endpoint;
    }

    ClientConfig config() {
        return endpoint.config();
    }

    String model() {
        return model;
    }

    RequestFormat format() {
        return format;
    }

    ReplyReader.Shared readers() {
        return readers;
    }

    void accepted() {
        accepted = true;
    }

    /** What to end the point with, or null if the failure is just one of its results. */
    @Nullable
    RuntimeException verdictOn(Reply.Failure failure) {
        if (accepted) {
            return null;
        }
        int status = failure.httpStatus();
        String refusal = config().url(format.route()) + " answered " + failure.message();
        if (NO_ROUTE.contains(status) && config().format() == null && format == RequestFormat.CHAT) {
            format = RequestFormat.COMPLETIONS;
            earlierRefusal = refusal + "; ";
            return new FormatChanged();
        }
        if (NO_ENTRY.contains(status)) {
            return Preflight.keyRefused(refusal);
        }
        boolean unlisted = !listedModels.isEmpty() && !listedModels.contains(model);
        boolean blamesModel = unlisted && status == 400 && failure.message().contains(model);
        if (NO_ROUTE.contains(status) || status / 100 == 3 || blamesModel) {
            return new TargetFailedException(earlierRefusal + refusal + (unlisted ? modelHint() : ""));
        }
        return null;
    }

    private String modelHint() {
        String some = listedModels.stream().limit(MODELS_SHOWN).collect(Collectors.joining(", "));
        return "; the model '" + model + "' is not among those that the server lists: "
                + config().redactor().message(some);
    }
}
