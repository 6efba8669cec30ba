package dev.kneecap.engine.reference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ReferenceTest {
    /** Another processor's logarithm may differ in its last bit. */
    private static final double TOLERANCE = 1e-6;

    @ParameterizedTest
    @EnumSource
    void theManualsDataIsWhatTheCodeGives(Reference figure) throws IOException {
        assumeFalse(figure == Reference.SCORECARD && Boolean.getBoolean("kneecap.skipScorecard"));
        var fresh = new ByteArrayOutputStream();
        figure.make().csv().writeTo(fresh);
        String[] made = fresh.toString(StandardCharsets.UTF_8).split("[,\\r\\n]+");
        String[] kept = Files.readString(Path.of("../docs/reference", figure.key() + ".csv"))
                .split("[,\\r\\n]+");
        String advice = "docs/reference is stale; run: scripts/kneecap reference --output-dir docs/reference";
        assertThat(made).as(advice).hasSameSizeAs(kept);
        for (int cell = 0; cell < made.length; cell++) {
            if (made[cell].matches("-?[\\d.]+") && kept[cell].matches("-?[\\d.]+")) {
                double expected = Double.parseDouble(kept[cell]);
                assertThat(Double.parseDouble(made[cell]))
                        .as(advice)
                        .isCloseTo(expected, within(TOLERANCE * (1 + Math.abs(expected))));
            } else {
                assertThat(made[cell]).as(advice).isEqualTo(kept[cell]);
            }
        }
    }
}
