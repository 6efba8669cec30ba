package dev.kneecap.jmh.kernels;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.kernel.KernelCase;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KernelBuildTest {
    @Test
    void thisBuildNeverFillsInForAnother(@TempDir Path empty) throws IOException {
        var parameters =
                new HashMap<>(new KernelCase("rmsnorm", "cpu", Map.of("hidden", 64), "f32", 1, 0, 1).parameters());
        parameters.put("implementation", "kneecap");
        var other = new KernelBuild("old.jar", empty.toUri().toURL());

        assertThatThrownBy(() -> other.prepare(parameters::get))
                .hasMessageContaining("old.jar: its kernels are called in another way");
    }
}
