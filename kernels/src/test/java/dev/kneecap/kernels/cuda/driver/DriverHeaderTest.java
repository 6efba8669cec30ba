package dev.kneecap.kernels.cuda.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The bindings against the toolkit's cuda.h. The stand-in, compiled with it, checks the numbers and structures. */
@Tag("cuda")
class DriverHeaderTest {
    private static String header;

    @BeforeAll
    static void read() throws IOException {
        Path file = TestGpu.STAND_IN.resolveSibling("cuda.h");
        assumeTrue(Files.exists(file), "no CUDA toolkit");
        header = Files.readString(file);
    }

    @ParameterizedTest
    @EnumSource(DriverCall.class)
    void hasTheSymbolAndParametersThatACProgramWouldUse(DriverCall call) {
        String name = find("#define (\\w+) +(?:__CUDA_API_PT\\w+\\()?" + call.symbol + "\\b")
                .orElse(call.symbol);
        String symbol =
                find("#define " + name + " +(?:__CUDA_API_PT\\w+\\()?(\\w+)").orElse(name);
        String parameters = find("CUresult CUDAAPI " + name + "\\(([^)]*)\\)").orElseThrow();
        assertThat(call.symbol).isEqualTo(symbol);
        assertThat(call.parameters)
                .isEqualTo(Stream.of(parameters.split(",", -1))
                        .map(DriverHeaderTest::letter)
                        .collect(Collectors.joining()));
    }

    private static String letter(String parameter) {
        if (parameter.contains("*")) {
            return "p";
        }
        String type = parameter.strip().replaceFirst("\\s+\\w+$", "");
        return switch (type) {
            case "unsigned char" -> "b";
            case "int", "unsigned int", "CUdevice", "CUresult" -> "i";
            case "size_t", "unsigned long long", "CUdeviceptr" -> "l";
            default ->
                find("typedef struct (\\w+) \\*" + type + ";")
                        .map(_ -> "l")
                        .or(() -> find("typedef enum (" + type + ")_enum").map(_ -> "i"))
                        .orElseThrow();
        };
    }

    private static Optional<String> find(String pattern) {
        Matcher match = Pattern.compile(pattern).matcher(header);
        return match.find() ? Optional.of(match.group(1)) : Optional.empty();
    }
}
