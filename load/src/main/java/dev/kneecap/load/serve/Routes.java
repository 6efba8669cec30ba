package dev.kneecap.load.serve;

import dev.kneecap.sim.batch.Deployment;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import java.time.Instant;
import java.util.Objects;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** What each path answers. */
final class Routes implements Handler<HttpServerRequest> {
    private static final int MAX_UNFINISHED_REQUESTS = 100_000;
    private static final String JSON = "application/json";

    private final Vertx vertx;
    private final Deployment deployment;
    private final RealTimeServer server;
    private final Bodies bodies = new Bodies();
    private final String modelJson;
    private final String modelList;
    private long nextId;

    Routes(Vertx vertx, Deployment deployment, RealTimeServer server) {
        this.vertx = vertx;
        this.deployment = deployment;
        this.server = server;
        modelJson = JsonMapper.shared().writeValueAsString(deployment.modelName());
        ObjectNode list = JsonNodeFactory.instance.objectNode().put("object", "list");
        list.putArray("data")
                .addObject()
                .put("id", deployment.modelName())
                .put("object", "model")
                .put("created", Instant.now().getEpochSecond())
                .put("owned_by", "kneecap")
                .put("max_model_len", deployment.scheduler().maxModelLen());
        modelList = list.toString();
    }

    @Override
    public void handle(HttpServerRequest request) {
        HttpServerResponse response = request.response();
        switch (Objects.requireNonNullElse(request.path(), "")) {
            case "/v1/chat/completions" -> only(HttpMethod.POST, request, () -> complete(request, true));
            case "/v1/completions" -> only(HttpMethod.POST, request, () -> complete(request, false));
            case "/v1/models" -> only(HttpMethod.GET, request, () -> end(response, JSON, modelList));
            case "/health" -> only(HttpMethod.GET, request, () -> end(response, "text/plain", ""));
            case "/metrics" ->
                only(HttpMethod.GET, request, () -> end(response, VllmMetrics.CONTENT_TYPE, server.metrics()));
            default ->
                refuse(
                        response,
                        new Refusal(
                                Refusal.NOT_FOUND,
                                "the routes are /v1/chat/completions, /v1/completions, /v1/models, /health and /metrics"));
        }
    }

    private static void only(HttpMethod method, HttpServerRequest request, Runnable answer) {
        if (request.method().equals(method)) {
            answer.run();
        } else {
            refuse(
                    request.response().putHeader(HttpHeaders.ALLOW, method.name()),
                    new Refusal(Refusal.WRONG_METHOD, "this route takes " + method.name()));
        }
    }

    /** A long prompt takes a while to tokenise, so that is done away from the thread that times the steps. */
    private void complete(HttpServerRequest request, boolean chat) {
        bodies.read(
                        request,
                        body -> vertx.executeBlocking(
                                () -> CompletionRequest.parse(body.getBytes(), chat, deployment.scheduler()), false))
                .onComplete(
                        parsed -> generate(parsed, request.response()), failure -> refuse(request.response(), failure));
    }

    private void generate(CompletionRequest request, HttpServerResponse response) {
        if (response.closed()) {
            return;
        }
        if (server.unfinished() >= MAX_UNFINISHED_REQUESTS) {
            refuse(response, new Refusal(Refusal.OVERLOADED, MAX_UNFINISHED_REQUESTS + " requests are unfinished"));
            return;
        }
        var format = new ReplyFormat(request, nextId++, modelJson);
        RealTimeServer.Listener listener = request.delivery() == CompletionRequest.Delivery.WHOLE
                ? tokens -> {
                    if (tokens == request.outputTokens()) {
                        end(response, JSON, format.whole());
                    }
                }
                : new TokenStream(startStream(response), format, request.outputTokens());
        Runnable giveUp = server.submit(request.promptTokens(), request.outputTokens(), tokens -> {
            if (!response.closed()) {
                listener.generated(tokens);
            }
        });
        response.closeHandler(_ -> giveUp.run());
    }

    private static HttpServerResponse startStream(HttpServerResponse response) {
        var _ = response.setChunked(true)
                .putHeader(HttpHeaders.CONTENT_TYPE, "text/event-stream; charset=utf-8")
                .writeHead();
        return response;
    }

    private static void refuse(HttpServerResponse response, Throwable failure) {
        Refusal refusal =
                failure instanceof Refusal known ? known : new Refusal(Refusal.INTERNAL_ERROR, failure.toString());
        if (!response.closed()) {
            end(response.setStatusCode(refusal.status), JSON, refusal.json());
        }
    }

    private static void end(HttpServerResponse response, String contentType, String body) {
        var _ = response.putHeader(HttpHeaders.CONTENT_TYPE, contentType).end(body);
    }
}
