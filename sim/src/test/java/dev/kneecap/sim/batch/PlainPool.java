package dev.kneecap.sim.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kneecap.sim.prefix.PromptPath;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The plain reference for the KV pool with its prefix cache: every block is an object, found by its whole history. */
final class PlainPool {
    static final class Block {
        int holders;
        List<Long> content;
    }

    private final Deque<Block> free = new ArrayDeque<>();
    private final Map<List<Long>, Block> cached = new HashMap<>();
    private final int blockSize;

    PlainPool(SchedulerConfig config) {
        blockSize = config.blockSize();
        Stream.generate(Block::new).limit(config.usablePages()).forEach(free::add);
    }

    int free() {
        return free.size();
    }

    Block take() {
        Block block = free.removeFirst();
        cached.remove(block.content);
        block.content = null;
        block.holders = 1;
        return block;
    }

    List<Block> hits(PromptPath path, int tokens) {
        return path == null
                ? List.of()
                : IntStream.range(0, (tokens - 1) / blockSize)
                        .mapToObj(index -> cached.get(content(path, index)))
                        .takeWhile(Objects::nonNull)
                        .toList();
    }

    void hold(Block block) {
        free.remove(block);
        block.holders++;
    }

    void cacheFullBlocks(PromptPath path, List<Block> blocks, int tokens) {
        for (int index = 0; path != null && index < tokens / blockSize; index++) {
            if (blocks.get(index).content == null) {
                blocks.get(index).content = content(path, index);
                assertThat(cached.put(content(path, index), blocks.get(index))).isNull();
            }
        }
    }

    private List<Long> content(PromptPath path, int index) {
        int piece = 0;
        while (path.endToken(piece) < (index + 1) * blockSize) {
            piece++;
        }
        return List.of(path.key(piece), (long) index);
    }

    /** Last block first; those that nobody could find again go to the front. */
    void release(List<Block> blocks) {
        while (!blocks.isEmpty()) {
            Block block = blocks.removeLast();
            if (--block.holders == 0 && block.content == null) {
                free.addFirst(block);
            } else if (block.holders == 0) {
                free.addLast(block);
            }
        }
    }
}
