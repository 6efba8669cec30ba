package dev.kneecap.formats.out;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFileAttributeView;
import java.util.Objects;
import java.util.UUID;
import tools.jackson.core.exc.JacksonIOException;

/** Writes a file whole or not at all: a reader, or a failure half-way, sees the old content or the new. */
public final class AtomicFile {
    /** Writes the content. It may close the stream, and need not. */
    @FunctionalInterface
    public interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    private AtomicFile() {}

    /**
     * Creates missing folders, writes through a link, and keeps the permissions of a file that it replaces.
     *
     * @throws UncheckedIOException with a message that names the file and the cause
     */
    public static void write(Path path, Content content) {
        try {
            if (!Files.exists(path)) {
                replace(path.toAbsolutePath(), content);
            } else if (Files.isRegularFile(path)) {
                replace(path.toRealPath(), content);
            } else {
                // A pipe or a device, such as /dev/stdout, must not be replaced by a file.
                writeDirectly(path, content);
            }
        } catch (IOException e) {
            throw failure(path, e);
        } catch (JacksonIOException e) {
            throw failure(path, Objects.requireNonNull(e.getCause()));
        }
    }

    private static void replace(Path target, Content content) throws IOException {
        Files.createDirectories(target.getParent());
        // Files.createTempFile would make a file that only its owner can read.
        Path draft = target.resolveSibling(".kneecap-" + UUID.randomUUID() + ".tmp");
        try {
            Files.createFile(draft);
            PosixFileAttributeView old = Files.getFileAttributeView(target, PosixFileAttributeView.class);
            if (old != null && Files.exists(target)) {
                Files.setPosixFilePermissions(draft, old.readAttributes().permissions());
            }
            writeDirectly(draft, content);
            Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(draft);
        }
    }

    private static void writeDirectly(Path path, Content content) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(path))) {
            content.writeTo(out);
        }
    }

    private static UncheckedIOException failure(Path path, IOException failure) {
        String cause = switch (failure) {
            case AccessDeniedException _ -> "permission denied";
            case FileAlreadyExistsException e -> e.getFile() + " is not a folder";
            case NoSuchFileException _ -> "its folder cannot be made";
            case FileSystemException e -> e.getReason();
            default -> failure.getMessage();
        };
        return new UncheckedIOException("cannot write " + path + ": " + cause, failure);
    }
}
