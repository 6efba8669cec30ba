package dev.kneecap.engine.validate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.curve.Curve;
import dev.kneecap.analysis.knee.Estimate;
import dev.kneecap.analysis.validation.KneeFinder;
import dev.kneecap.analysis.validation.KnownServer;
import dev.kneecap.analysis.validation.Score;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** A user's knee finder, compiled from one Java source file. */
public record FinderFile(String name, KneeFinder finder) {
    private static final String SUFFIX = ".java";

    /**
     * The file holds a public class of its own name, in no package, that implements {@link KneeFinder}.
     *
     * @param errors takes each line of the compiler's messages, if the file does not compile
     */
    public static FinderFile compile(Path source, Consumer<String> errors) {
        String file = String.valueOf(source.getFileName());
        BadInputException.require(file.endsWith(SUFFIX), source + ": a finder is a .java file");
        BadInputException.require(Files.isRegularFile(source), source + ": no such file");
        String name = file.substring(0, file.length() - SUFFIX.length());
        try {
            return new FinderFile(
                    name,
                    new Compiled(source, errors)
                            .loadClass(name)
                            .asSubclass(KneeFinder.class)
                            .getConstructor()
                            .newInstance());
        } catch (InvocationTargetException | ExceptionInInitializerError e) {
            throw new BadInputException(source + ": making the finder threw " + e.getCause(), e);
        } catch (ReflectiveOperationException | ClassCastException e) {
            throw new BadInputException(
                    source + ": it must hold 'public class " + name
                            + " implements KneeFinder', in no package and with no constructor arguments",
                    e);
        }
    }

    /** Its scores, beside those of the built-in finders. A fault in its code is reported with its line. */
    public List<Score> score(Validation validation) {
        return validation.score(name, new KneeFinder() {
            @Override
            public Optional<Estimate> find(Curve curve) {
                return guarded(() -> finder.find(curve));
            }

            @Override
            public OptionalDouble truth(KnownServer server) {
                return guarded(() -> finder.truth(server));
            }
        });
    }

    private <T> T guarded(Supplier<T> call) {
        String file = name + SUFFIX;
        T answer;
        try {
            answer = call.get();
        } catch (RuntimeException | StackOverflowError | AssertionError e) {
            String line = Stream.of(e.getStackTrace())
                    .filter(frame -> file.equals(frame.getFileName()))
                    .findFirst()
                    .map(frame -> ":" + frame.getLineNumber())
                    .orElse("");
            throw new BadInputException(file + line + ": the finder threw " + e, e);
        }
        BadInputException.require(
                answer != null, file + ": the finder returned null; for no knee, return an empty Optional");
        return answer;
    }

    /** The classes of one source file, kept in memory. */
    private static final class Compiled extends ClassLoader {
        private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();

        Compiled(Path source, Consumer<String> errors) {
            super(KneeFinder.class.getClassLoader());
            JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
            if (compiler == null) {
                throw new BadInputException(source + ": compiling a finder takes a JDK, and this Java is a JRE");
            }
            var messages = new StringWriter();
            try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
                boolean compiled = compiler.getTask(
                                messages,
                                inMemory(files),
                                null,
                                List.of("-proc:none"),
                                null,
                                files.getJavaFileObjects(source))
                        .call();
                if (!compiled) {
                    // The compiler's caret counts a tab as one column.
                    messages.toString().replace('\t', ' ').lines().forEach(errors);
                    throw new BadInputException(source + ": it does not compile");
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private JavaFileManager inMemory(StandardJavaFileManager files) {
            return new ForwardingJavaFileManager<>(files) {
                @Override
                public JavaFileObject getJavaFileForOutput(
                        Location location, String name, JavaFileObject.Kind kind, FileObject source) {
                    return new SimpleJavaFileObject(source.toUri(), kind) {
                        @Override
                        public OutputStream openOutputStream() {
                            return classes.computeIfAbsent(name, _ -> new ByteArrayOutputStream());
                        }
                    };
                }
            };
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            ByteArrayOutputStream code = classes.get(name);
            if (code == null) {
                throw new ClassNotFoundException(name);
            }
            return defineClass(name, code.toByteArray(), 0, code.size());
        }
    }
}
