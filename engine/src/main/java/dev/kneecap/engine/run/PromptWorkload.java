package dev.kneecap.engine.run;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.workload.Content;
import dev.kneecap.analysis.workload.Request;
import dev.kneecap.analysis.workload.Workload;
import dev.kneecap.engine.spec.Data;
import dev.kneecap.formats.dataset.Prompt;
import dev.kneecap.formats.dataset.PromptFile;
import dev.kneecap.load.text.Tokenizer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.Objects;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A file of prompts as requests, with their tokens counted. Each point reads it from its start, and does not loop. */
final class PromptWorkload implements Workload, AutoCloseable {
    private final Data.Prompts data;
    private final Tokenizer tokenizer;
    private @Nullable PromptFile open;

    PromptWorkload(Data.Prompts data, Tokenizer tokenizer) {
        this.data = data;
        this.tokenizer = tokenizer;
    }

    @Override
    public Iterator<Request> requests(long seed) {
        return rows(true);
    }

    private Iterator<Request> rows(boolean withText) {
        close();
        open = PromptFile.open(data.file(), data.options());
        return StreamSupport.stream(Spliterators.spliteratorUnknownSize(open, Spliterator.ORDERED), false)
                .limit(data.maxRows())
                .map(row -> turn(row, 0, row.system() == null ? 0 : tokenizer.count(row.system()), withText))
                .iterator();
    }

    private Request turn(Prompt row, int index, int contextTokens, boolean withText) {
        var turn = row.turns().get(index);
        int prompt = contextTokens + (turn.promptTokens() != null ? turn.promptTokens() : tokenizer.count(turn.text()));
        int output = turn.reference() == null ? Request.UNLIMITED : Math.max(1, tokenizer.count(turn.reference()));
        output = Objects.requireNonNullElse(turn.outputTokens(), output);
        BadInputException.require(
                withText || output != Request.UNLIMITED,
                data.file() + ": a simulated server needs each reply's length; add the column output_tokens_count");
        Request.Turn next = index + 1 < row.turns().size()
                ? new Request.Turn(0, turn(row, index + 1, prompt + output, withText))
                : null;
        return new Request(
                prompt,
                output,
                0,
                withText ? new Content.Text(index == 0 ? row.system() : null, turn.text()) : null,
                next);
    }

    /** For the simulator: each row is counted once, and the lengths repeat, as there is no prefix cache to flatter. */
    Workload lengths() {
        Iterator<Request> unread = rows(false);
        var read = new ArrayList<Request>();
        return _ -> IntStream.iterate(0, row -> row + 1)
                .mapToObj(row -> {
                    if (row == read.size() && unread.hasNext()) {
                        read.add(unread.next());
                    }
                    return read.get(row % read.size());
                })
                .iterator();
    }

    @Override
    public void close() {
        if (open != null) {
            open.close();
        }
    }
}
