package dev.kneecap.load.text;

import ai.djl.huggingface.tokenizers.jni.TokenizersLibrary;
import dev.kneecap.analysis.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * A {@code tokenizer.json} run by Hugging Face's own library, through DJL's binding to it.
 *
 * <p>DJL's front class and its library loader are not used. The one sends telemetry and the other can download code,
 * and the environment overrides whatever a program tells them.
 */
final class NativeTokenizer implements Tokenizer {
    private static boolean libraryLoaded;

    private final long handle;
    /** Counting with a freed handle would crash the JVM. */
    private final ReadWriteLock lifetime = new ReentrantReadWriteLock();

    private boolean closed;

    NativeTokenizer(String json) {
        loadLibrary();
        try {
            handle = TokenizersLibrary.LIB.createTokenizerFromString(json.replaceFirst("^\uFEFF", ""));
        } catch (RuntimeException e) {
            throw new BadInputException("not a tokenizer.json: " + e.getMessage(), e);
        }
        // A file may ask for both, and either would falsify the count.
        TokenizersLibrary.LIB.disableTruncation(handle);
        TokenizersLibrary.LIB.disablePadding(handle);
    }

    @Override
    public int count(String text) {
        lifetime.readLock().lock();
        try {
            if (closed) {
                throw new IllegalStateException("the tokenizer is closed");
            }
            long encoding = TokenizersLibrary.LIB.encode(handle, text, false);
            int tokens = TokenizersLibrary.LIB.getTokenIds(encoding).length;
            TokenizersLibrary.LIB.deleteEncoding(encoding);
            return tokens;
        } finally {
            lifetime.readLock().unlock();
        }
    }

    @Override
    public void close() {
        lifetime.writeLock().lock();
        try {
            if (!closed) {
                closed = true;
                TokenizersLibrary.LIB.deleteTokenizer(handle);
            }
        } finally {
            lifetime.writeLock().unlock();
        }
    }

    private static synchronized void loadLibrary() {
        if (libraryLoaded) {
            return;
        }
        // For a program that has the rest of DJL on its class path.
        System.setProperty("OPT_OUT_TRACKING", "true");
        System.setProperty("ai.djl.offline", "true");

        String name = System.getProperty("os.name");
        String os = name.startsWith("Windows") ? "win" : name.startsWith("Mac") ? "osx" : name.toLowerCase(Locale.ROOT);
        String platform = os + "-" + System.getProperty("os.arch").replace("amd64", "x86_64");
        List<String> files = os.equals("win")
                ? List.of("libwinpthread-1.dll", "libgcc_s_seh-1.dll", "libstdc++-6.dll", "tokenizers.dll")
                : List.of(System.mapLibraryName("tokenizers"));
        try {
            Path folder = Files.createTempDirectory("kneecap-tokenizers");
            folder.toFile().deleteOnExit();
            for (String file : files) {
                unpackAndLoad(platform, folder.resolve(file));
            }
        } catch (IOException | UnsatisfiedLinkError e) {
            throw new IllegalStateException("cannot load the tokenizer library from java.io.tmpdir: " + e, e);
        }
        libraryLoaded = true;
    }

    @SuppressWarnings("restricted")
    private static void unpackAndLoad(String platform, Path file) throws IOException {
        String resource = "/native/lib/" + platform + "/cpu/" + file.getFileName();
        try (InputStream library = TokenizersLibrary.class.getResourceAsStream(resource)) {
            if (library == null) {
                throw new BadInputException("only the bundled tokenizer works on " + platform);
            }
            file.toFile().deleteOnExit();
            Files.copy(library, file);
        }
        System.load(file.toAbsolutePath().toString());
    }
}
