package dev.kneecap.formats.out;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class CsvTextTest {
    @Test
    void formulasStayTextAndNumbersStayNumbers() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        CsvText.write(
                List.of(List.of("=1+1", " @x", "-a", "a,\"b\"", "a\rb"), Arrays.asList(-0.5, 1e7, 3L, null, true)),
                out);
        assertThat(out.toString(StandardCharsets.UTF_8))
                .isEqualTo("'=1+1,' @x,'-a,\"a,\"\"b\"\"\",\"a\rb\"\n-0.5,10000000,3,,true\n");
    }
}
