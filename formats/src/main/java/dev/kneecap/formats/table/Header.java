package dev.kneecap.formats.table;

import java.text.Normalizer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The names of a row's columns. Columns are asked for by {@link #key}, so spelling does not matter. */
public final class Header {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}]+");

    private final List<String> names;
    private final List<String> keys;
    private final Map<String, Integer> indexByKey = new HashMap<>();
    private final Set<String> repeated = new HashSet<>();

    Header(List<String> names) {
        this.names = List.copyOf(names);
        keys = names.stream().map(Header::key).toList();
        for (int i = 0; i < keys.size(); i++) {
            if (indexByKey.putIfAbsent(keys.get(i), i) != null) {
                repeated.add(keys.get(i));
            }
        }
    }

    /** A name's lower-case words joined by underscores: {@code Output tokens/s} is {@code output_tokens_per_s}. */
    public static String key(String name) {
        String plain = Normalizer.normalize(name, Normalizer.Form.NFKC).toLowerCase(Locale.ROOT);
        return WORD.matcher(plain.replace("/", " per "))
                .results()
                .map(word -> word.group())
                .collect(Collectors.joining("_"));
    }

    /** In the file's order. */
    public List<String> keys() {
        return keys;
    }

    public boolean has(String key) {
        return indexByKey.containsKey(key);
    }

    /** The column as the file spells it. */
    public String name(String key) {
        Integer index = indexByKey.get(key);
        return index == null ? key : names.get(index);
    }

    List<String> names() {
        return names;
    }

    @Nullable
    Integer indexOf(String key) {
        return indexByKey.get(key);
    }

    boolean isRepeated(String key) {
        return repeated.contains(key);
    }

    /** The names, for a message. */
    @Override
    public String toString() {
        return names.stream().limit(30).map(Row::quote).collect(Collectors.joining(", "));
    }
}
