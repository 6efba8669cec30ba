package dev.kneecap.jmh.kernels.ggml;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.kneecap.analysis.BadInputException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** ggml's shared libraries, and calls into them by name. */
public final class GgmlLibrary {
    private static final Linker LINKER = Linker.nativeLinker();

    private final SymbolLookup symbols;
    private final String build;
    private final Map<String, MethodHandle> functions = new HashMap<>();

    /** Loads the build of the CPU backend that scores itself highest on this processor, as ggml's own loader does. */
    @SuppressWarnings("restricted")
    GgmlLibrary(Path folder) {
        SymbolLookup base = SymbolLookup.libraryLookup(base(folder), Arena.global());
        Path best = backends(folder).stream()
                .filter(backend -> score(backend) > 0)
                .max(Comparator.comparingInt(GgmlLibrary::score))
                .orElseThrow(() ->
                        new IllegalStateException("no ggml-cpu library in " + folder + " runs on this processor"));
        symbols = SymbolLookup.libraryLookup(best, Arena.global()).or(base);
        build = String.valueOf(best.getFileName()).replaceAll("^(lib)?ggml-(cpu-)?|\\.\\w+$", "");
    }

    /** Refuses a folder without the libraries, and loads nothing. */
    public static void check(Path folder) {
        BadInputException.require(
                Files.isRegularFile(base(folder)) && !backends(folder).isEmpty(),
                "--ggml: " + folder + " must hold " + base(folder).getFileName() + " and a ggml-cpu library");
    }

    private static Path base(Path folder) {
        return folder.resolve(System.mapLibraryName("ggml-base"));
    }

    private static List<Path> backends(Path folder) {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file ->
                            String.valueOf(file.getFileName()).matches("(lib)?ggml-cpu[\\w-]*\\.(so|dylib|dll)"))
                    .toList();
        } catch (IOException e) {
            throw new BadInputException("--ggml: cannot list " + folder, e);
        }
    }

    /** A build for one machine has no score. */
    @SuppressWarnings("restricted")
    private static int score(Path backend) {
        try (Arena arena = Arena.ofConfined()) {
            return SymbolLookup.libraryLookup(backend, arena)
                    .find("ggml_backend_score")
                    .map(function -> (int) invoke(LINKER.downcallHandle(function, FunctionDescriptor.of(JAVA_INT))))
                    .orElse(1);
        }
    }

    /** The processor family that the loaded backend was built for. */
    String build() {
        return build;
    }

    /** Calls a function that returns a pointer. Each argument's Java type must be its C type: a long for an int64_t. */
    MemorySegment pointer(String name, Object... arguments) {
        MemorySegment result = (MemorySegment) call(ADDRESS, name, arguments);
        if (result.address() == 0) {
            throw new IllegalStateException(name + " failed");
        }
        return result;
    }

    /** For a function whose result is nothing, or of no interest. */
    void run(String name, Object... arguments) {
        invoke(
                functions.computeIfAbsent(name, _ -> link(name, FunctionDescriptor.ofVoid(layouts(arguments)))),
                arguments);
    }

    Object call(ValueLayout result, String name, Object... arguments) {
        return invoke(
                functions.computeIfAbsent(name, _ -> link(name, FunctionDescriptor.of(result, layouts(arguments)))),
                arguments);
    }

    MethodHandle link(String name, FunctionDescriptor signature) {
        return link(
                symbols.find(name)
                        .orElseThrow(() -> new IllegalStateException("this ggml has no " + name + "; use a newer one")),
                signature);
    }

    @SuppressWarnings("restricted")
    static MethodHandle link(MemorySegment function, FunctionDescriptor signature) {
        return LINKER.downcallHandle(function, signature);
    }

    private static MemoryLayout[] layouts(Object[] arguments) {
        return Stream.of(arguments)
                .map(argument -> switch (argument) {
                    case Integer _ -> JAVA_INT;
                    case Long _ -> JAVA_LONG;
                    case Float _ -> JAVA_FLOAT;
                    case Boolean _ -> JAVA_BOOLEAN;
                    default -> ADDRESS;
                })
                .toArray(MemoryLayout[]::new);
    }

    static Object invoke(MethodHandle function, Object... arguments) {
        try {
            return function.invokeWithArguments(arguments);
        } catch (Throwable e) {
            throw new IllegalStateException("a call into ggml failed: " + e, e);
        }
    }
}
