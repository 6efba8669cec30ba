package dev.kneecap.load.text;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.load.net.WebProxy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/** Finds a tokenizer on disk or in the Hugging Face cache, and has the {@link Hub} fill the cache if it must. */
final class TokenizerFinder {
    static final String FILE = "tokenizer.json";
    /** The largest vocabularies in use take about 35 MiB. */
    static final int MAX_BYTES = 256 << 20;

    private static final String MAIN = "main";
    private static final Pattern MODEL_NAME = Pattern.compile("(?!.*\\.json$)(\\w[\\w.-]{0,95}/)?\\w[\\w.-]{0,95}");
    /** It becomes a folder's name, whoever wrote it. */
    private static final Pattern REVISION = Pattern.compile("\\w{1,64}");

    private final Map<String, String> environment;

    TokenizerFinder(Map<String, String> environment) {
        this.environment = environment;
    }

    Tokenizer load(String nameOrPath) {
        String place = "tokenizer " + nameOrPath;
        try {
            Path path = Path.of(nameOrPath);
            if (Files.exists(path)) {
                return read(Files.isDirectory(path) ? path.resolve(FILE) : path);
            }
            BadInputException.require(
                    MODEL_NAME.matcher(nameOrPath).matches(), "no such file or folder, and not a Hugging Face name");
            return byName(nameOrPath);
        } catch (BadInputException e) {
            throw e.at(place);
        } catch (IOException | InvalidPathException e) {
            throw new BadInputException(place + ": " + e, e);
        }
    }

    private static Tokenizer read(Path file) throws IOException {
        BadInputException.require(Files.isRegularFile(file), "there is no file " + file);
        BadInputException.require(Files.size(file) <= MAX_BYTES, "larger than " + (MAX_BYTES >> 20) + " MiB");
        return parse(Files.readAllBytes(file));
    }

    private static Tokenizer parse(byte[] json) {
        return new NativeTokenizer(new String(json, StandardCharsets.UTF_8));
    }

    /** A revision that the cache already names is kept: moving it would hide the weights stored under it. */
    private Tokenizer byName(String name) throws IOException {
        Path model = cache().resolve("models--" + name.replace("/", "--"));
        Path ref = model.resolve("refs").resolve(MAIN);
        Optional<String> known = Files.exists(ref) ? revision(Files.readString(ref)) : Optional.empty();
        if (known.isPresent() && Files.exists(snapshot(model, known.get()))) {
            return read(snapshot(model, known.get()));
        }
        BadInputException.require(
                !setting("HF_HUB_OFFLINE").orElse("").matches("(?i)1|on|yes|true"),
                "no such file or folder, not in the cache at " + cache() + ", and HF_HUB_OFFLINE is set");

        var hub = new Hub(
                setting("HF_ENDPOINT").orElse("https://huggingface.co"),
                setting("HF_TOKEN").orElse(""),
                url -> WebProxy.of(url, environment));
        Hub.Download download = hub.download(name + "/resolve/" + known.orElse(MAIN) + "/" + FILE, MAX_BYTES);
        // Parsed first, so that a proxy's error page never enters the cache.
        Tokenizer tokenizer = parse(download.body());
        String revision = known.or(() -> revision(download.commit())).orElse(MAIN);
        try {
            save(snapshot(model, revision), download.body());
            if (known.isEmpty()) {
                save(ref, revision.getBytes(StandardCharsets.UTF_8));
            }
        } catch (IOException e) {
            tokenizer.close();
            throw new BadInputException("cannot write to the cache; set HF_HUB_CACHE to another folder: " + e, e);
        }
        return tokenizer;
    }

    private static Optional<String> revision(String text) {
        return Optional.of(text.strip()).filter(REVISION.asMatchPredicate());
    }

    private static Path snapshot(Path model, String revision) {
        return model.resolve("snapshots", revision, FILE);
    }

    private static void save(Path file, byte[] content) throws IOException {
        Files.createDirectories(file.getParent());
        Path part = file.resolveSibling(UUID.randomUUID() + ".incomplete");
        try {
            Files.move(Files.write(part, content), file, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(part);
        }
    }

    private Path cache() {
        String userHome = setting("HOME").orElse(System.getProperty("user.home"));
        String folder = setting("HF_HUB_CACHE")
                .or(() -> setting("HF_HOME").map(home -> home + "/hub"))
                .orElse(setting("XDG_CACHE_HOME").orElse("~/.cache") + "/huggingface/hub");
        return Path.of(folder.startsWith("~/") ? userHome + folder.substring(1) : folder);
    }

    private Optional<String> setting(String name) {
        return Optional.ofNullable(environment.get(name)).map(String::strip).filter(value -> !value.isEmpty());
    }
}
