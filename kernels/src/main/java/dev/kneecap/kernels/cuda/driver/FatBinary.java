package dev.kneecap.kernels.cuda.driver;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/** What the build's {@code nvcc} left in the jar. */
final class FatBinary {
    private FatBinary() {}

    static Optional<byte[]> read() {
        return resource("kernels.fatbin");
    }

    static String whyMissing() {
        String cause = resource("nvcc.log")
                .map(log -> "nvcc failed: "
                        + new String(log, StandardCharsets.UTF_8)
                                .lines()
                                .findFirst()
                                .orElse(""))
                .orElse("nvcc was not found");
        return "this build has no CUDA kernels (" + cause
                + "); install the CUDA toolkit, 12.8 or later, and delete cli/target to build again";
    }

    private static Optional<byte[]> resource(String name) {
        try (InputStream in = FatBinary.class.getResourceAsStream(name)) {
            return in == null ? Optional.empty() : Optional.of(in.readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
