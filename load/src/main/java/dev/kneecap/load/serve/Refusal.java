package dev.kneecap.load.serve;

import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Why a request is not served. */
final class Refusal extends RuntimeException {
    static final int BAD_REQUEST = 400;
    static final int NOT_FOUND = 404;
    static final int WRONG_METHOD = 405;
    static final int TOO_LARGE = 413;
    static final int INTERNAL_ERROR = 500;
    static final int OVERLOADED = 503;

    final int status;

    Refusal(int status, String message) {
        super(message, null, false, false);
        this.status = status;
    }

    static void require(boolean condition, String message) {
        if (!condition) {
            throw new Refusal(BAD_REQUEST, message);
        }
    }

    /** OpenAI's error object. */
    String json() {
        ObjectNode body = JsonNodeFactory.instance.objectNode();
        body.putObject("error")
                .put("message", getMessage())
                .put("type", status < INTERNAL_ERROR ? "invalid_request_error" : "server_error")
                .putNull("param")
                .put("code", status);
        return body.toString();
    }
}
