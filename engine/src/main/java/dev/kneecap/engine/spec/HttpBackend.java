package dev.kneecap.engine.spec;

import dev.kneecap.analysis.workload.Request;
import dev.kneecap.engine.options.Fields;
import dev.kneecap.engine.options.Range;
import dev.kneecap.engine.options.Secrets;
import dev.kneecap.load.client.config.ClientConfig;
import dev.kneecap.load.client.config.RequestFormat;
import dev.kneecap.load.client.config.Route;
import dev.kneecap.load.client.config.Secret;
import dev.kneecap.load.client.config.Timeouts;
import dev.kneecap.load.client.config.UrlOrigin;
import dev.kneecap.load.net.Loopback;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * A live server.
 *
 * @param keyWithheld why the API key in the environment is not being sent, if there is one and it is not
 */
public record HttpBackend(ClientConfig client, @Nullable String keyWithheld) implements Backend {
    private static final List<String> HANDLERS =
            List.of("chat_completions_with_reasoning", "chat_completions", "text_completions");
    /** GuideLLM's saved reports list these among their routes. */
    private static final List<String> UNUSED_ROUTES = List.of(
            "/v1/embeddings", "/v1/responses", "/v1/audio/transcriptions", "/v1/audio/translations", "/pooling");

    /**
     * Reads the keys of {@code kind=openai_http}.
     *
     * @param targetGiven whether the user named the target, and not only a file
     * @param environmentKey empty if there is none
     */
    static HttpBackend read(Fields fields, boolean targetGiven, String environmentKey, boolean freshPrompts) {
        Secrets.requireNoneHidden(fields.raw("extras"), "extras");
        ClientConfig.Builder client = ClientConfig.builder(fields.required("target", fields::text))
                .model(fields.text("model").orElse(null))
                .format(fields.text("request_format")
                        .map(name -> format(name, fields))
                        .orElse(null))
                .stream(fields.flag("stream", true))
                .maxTokens(fields.count("max_tokens", Range.TOKENS)
                        .or(() -> fields.count("max_completion_tokens", Range.TOKENS))
                        .orElse(Request.UNLIMITED))
                .timeouts(timeouts(fields))
                .http2(fields.flag("http2", true))
                .verify(fields.flag("verify", true))
                .followRedirects(fields.flag("follow_redirects", true))
                .validateBackend(fields.flag("validate_backend", true))
                .freshPrompts(freshPrompts);
        addRoutes(fields, client);
        addExtras(fields.object("extras"), client);
        acceptDefaults(fields);

        Optional<String> key = fields.text("api_key");
        String withheld = key.isPresent() || environmentKey.isEmpty()
                ? null
                : whyNotSafe(client.build().origin(), targetGiven);
        return new HttpBackend(
                client.apiKey(new Secret(key.orElse(withheld == null ? environmentKey : "")))
                        .build(),
                withheld);
    }

    private static @Nullable String whyNotSafe(UrlOrigin origin, boolean targetGiven) {
        if (!targetGiven) {
            return "OPENAI_API_KEY is not sent to a target that only a file names; to send it, give the target in --backend";
        }
        return origin.tls() || Loopback.is(origin.host())
                ? null
                : "OPENAI_API_KEY is not sent over plain HTTP to another machine; use https, or give api_key in --backend";
    }

    private static RequestFormat format(String name, Fields fields) {
        return switch (name) {
            case "/v1/chat/completions", "chat_completions" -> RequestFormat.CHAT;
            case "/v1/completions", "text_completions" -> RequestFormat.COMPLETIONS;
            default ->
                throw fields.fault(
                        "request_format '" + name + "' is not supported; use /v1/chat/completions or /v1/completions");
        };
    }

    private static Timeouts timeouts(Fields fields) {
        Timeouts timeouts = fields.number("timeout", Range.POSITIVE)
                .map(Timeouts.DEFAULTS::withRead)
                .orElse(Timeouts.DEFAULTS);
        return fields.number("timeout_connect", Range.POSITIVE)
                .map(timeouts::withConnect)
                .orElse(timeouts);
    }

    private static void addRoutes(Fields fields, ClientConfig.Builder client) {
        Fields routes = fields.object("api_routes");
        for (String name : routes.keys()) {
            if (!UNUSED_ROUTES.contains(name)) {
                routes.text(name).ifPresent(path -> client.route(Route.named(name), path));
            }
        }
    }

    private static void addExtras(Fields extras, ClientConfig.Builder client) {
        Fields headers = extras.object("headers");
        headers.keys().forEach(name -> client.header(name, headers.text(name).orElse(null)));
        Fields params = extras.object("params");
        params.keys().forEach(name -> params.text(name).ifPresent(value -> client.param(name, value)));
        if (!extras.object("body").keys().isEmpty()) {
            client.body((ObjectNode) extras.raw("body"));
        }
        extras.done();
    }

    /** What these keys ask for is what Kneecap always does. */
    private static void acceptDefaults(Fields fields) {
        fields.only("server_history", "false");
        fields.only("multiturn_reasoning", "false");
        fields.only("tool_call_missing_behavior", "error_stop");
        for (String key : List.of("request_handlers", "response_handlers")) {
            Fields handlers = fields.object(key);
            for (String route : handlers.keys()) {
                String name = handlers.text(route).orElse("");
                handlers.require(
                        HANDLERS.contains(name),
                        "'" + name + "' is not supported; use one of: " + String.join(", ", HANDLERS));
            }
        }
    }

    @Override
    public String description() {
        return client.target().toString();
    }
}
