package dev.kneecap.formats.run;

import dev.kneecap.analysis.log.Reply;
import dev.kneecap.analysis.log.RequestRecord;
import dev.kneecap.analysis.log.Status;
import dev.kneecap.formats.out.JsonValues;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One sampled request. A figure that it does not have is null. */
final class RequestJson {
    private RequestJson() {}

    static ObjectNode of(RequestRecord request, double pointStart) {
        Reply reply = request.reply();
        Reply.Wire wire = reply.wire();
        int chunks = wire == null ? reply.outputTokens() : wire.chunks();
        double first = request.firstTokenSeconds();
        double firstContent = first + (wire == null ? 0 : wire.reasoningSeconds());
        double last = first + reply.streamSeconds();
        double due = request.dueSeconds();

        ObjectNode node = JsonValues.object()
                .put("type_", "generative_request_stats")
                .put("request_id", String.valueOf(request.id()))
                .putNull("request_args")
                .put("output", wire == null ? null : wire.text());
        node.putObject("info")
                .put("request_id", String.valueOf(request.id()))
                .put(
                        "status",
                        switch (reply.status()) {
                            case SUCCESSFUL -> "completed";
                            case ERRORED -> "errored";
                            case INCOMPLETE -> "cancelled";
                        })
                .put("error", reply.failure() == null ? null : reply.failure().message())
                .putObject("timings")
                .put("targeted_start", pointStart + due)
                .put("request_start", pointStart + request.sentSeconds())
                .set("first_token_iteration", JsonValues.number(pointStart + first))
                .set("first_output_token_iteration", JsonValues.number(pointStart + firstContent))
                .set("last_token_iteration", JsonValues.number(pointStart + last))
                .put("token_iterations", chunks)
                .put("request_end", pointStart + request.endSeconds());
        node.putObject("input_metrics")
                .put("text_tokens", reply.promptTokens())
                .put(
                        "cached_tokens",
                        wire == null || wire.cachedTokens() < 0 ? null : Integer.valueOf(wire.cachedTokens()));
        node.putObject("output_metrics")
                .put("text_tokens", reply.outputTokens())
                .put("text_words", wire == null ? null : Integer.valueOf(wire.words()))
                .put("text_characters", wire == null ? null : Integer.valueOf(wire.characters()));
        int laterTokens = reply.outputTokens() - (wire == null ? 1 : wire.firstChunkTokens());
        return node.put("request_start_time", pointStart + request.sentSeconds())
                .put("request_end_time", pointStart + request.endSeconds())
                .set(
                        "request_latency",
                        JsonValues.number(
                                reply.status() == Status.INCOMPLETE ? Double.NaN : request.endSeconds() - due))
                .put("prompt_tokens", reply.promptTokens())
                .put("output_tokens", reply.outputTokens())
                .put("total_tokens", reply.promptTokens() + reply.outputTokens())
                .put("tokens_estimated", wire != null && wire.estimated())
                .set("time_to_first_token_ms", ms(first - due))
                .set("time_to_first_output_token_ms", ms(firstContent - due))
                .set(
                        "time_per_output_token_ms",
                        ms(reply.outputTokens() > 0 ? (last - due) / reply.outputTokens() : Double.NaN))
                .set(
                        "inter_token_latency_ms",
                        ms(chunks > 1 && laterTokens > 0 ? reply.streamSeconds() / laterTokens : Double.NaN))
                .set("stall_ms", ms(reply.stallSeconds()));
    }

    private static JsonNode ms(double seconds) {
        return JsonValues.number(1000 * seconds);
    }
}
