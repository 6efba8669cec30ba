package dev.kneecap.sim.prefix;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/**
 * vLLM's prefix cache: full blocks stay findable after their last holder has gone, until the pool needs them, the
 * longest unused first and a prompt's end before its start.
 *
 * <p>It keeps one entry for each piece of a prompt, not for each block. That is exact because whoever holds a piece
 * holds all of its cached blocks, so they are released together and always leave from the end.
 */
public final class PrefixCache {
    private final int blockSize;
    private final Map<Long, Entry> entries = new HashMap<>();

    /** The entries that nobody holds, the longest unused first. */
    private final LinkedHashSet<Entry> idle = new LinkedHashSet<>();

    private long idleBlocks;

    private static final class Entry {
        final long key;
        int blocks;
        int holders;

        Entry(long key) {
            this.key = key;
        }
    }

    public PrefixCache(int blockSize) {
        this.blockSize = blockSize;
    }

    /** The cached blocks that nobody holds. The pool counts them as free. */
    public long idleBlocks() {
        return idleBlocks;
    }

    /** Forgets idle blocks until no more than this many are left. */
    public void shrinkTo(long blocks) {
        while (idleBlocks > blocks) {
            Entry oldest = idle.getFirst();
            int evicted = (int) Math.min(oldest.blocks, idleBlocks - blocks);
            oldest.blocks -= evicted;
            idleBlocks -= evicted;
            if (oldest.blocks == 0) {
                entries.remove(idle.removeFirst().key);
            }
        }
    }

    public Claim claimFor(PromptPath path) {
        return new Claim(path);
    }

    /** One sequence's part in the cache. A block belongs to the piece that holds its last token. */
    public final class Claim {
        private final PromptPath path;
        private final List<Entry> held = new ArrayList<>();
        private int blocks;

        /** The piece that the next block belongs to, or an earlier one. */
        private int piece;

        private Claim(PromptPath path) {
            this.path = path;
        }

        /** The blocks that it would find and that others hold, so that they cost the pool nothing. */
        public int blocksHeldByOthers() {
            int found = 0;
            for (int at = pieceOf(found, 0); ; at = pieceOf(found, at + 1)) {
                Entry entry = entries.get(path.key(at));
                if (entry == null || entry.holders == 0) {
                    return found;
                }
                found += entry.blocks;
                if (found < endBlock(at)) {
                    return found;
                }
            }
        }

        /** Takes hold of the longest run of its leading blocks that is cached, and says how long that is. */
        public int acquire() {
            do {
                piece = pieceOf(blocks, piece);
                Entry entry = entries.get(path.key(piece));
                if (entry == null) {
                    break;
                }
                if (entry.holders++ == 0) {
                    idle.remove(entry);
                    idleBlocks -= entry.blocks;
                }
                held.add(entry);
                blocks += entry.blocks;
            } while (blocks == endBlock(piece));
            return blocks;
        }

        /** Makes the sequence's full blocks findable, now that it has this many tokens. */
        public void extendTo(int tokens) {
            while (blocks < tokens / blockSize) {
                piece = pieceOf(blocks, piece);
                if (held.isEmpty() || held.getLast().key != path.key(piece)) {
                    var entry = new Entry(path.key(piece));
                    entry.holders = 1;
                    entries.put(entry.key, entry);
                    held.add(entry);
                }
                int added = Math.min(endBlock(piece), tokens / blockSize) - blocks;
                held.getLast().blocks += added;
                blocks += added;
            }
        }

        /** Lets go of everything, and says how many of its blocks others still hold. */
        public int release() {
            int stillHeld = 0;
            while (!held.isEmpty()) {
                Entry entry = held.removeLast();
                if (--entry.holders == 0) {
                    idle.addLast(entry);
                    idleBlocks += entry.blocks;
                } else {
                    stillHeld += entry.blocks;
                }
            }
            blocks = 0;
            piece = 0;
            return stillHeld;
        }

        private int pieceOf(int block, int from) {
            int at = from;
            while (endBlock(at) <= block) {
                at++;
            }
            return at;
        }

        private int endBlock(int at) {
            return path.endToken(at) / blockSize;
        }
    }
}
