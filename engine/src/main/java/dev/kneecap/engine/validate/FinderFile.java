package dev.kneecap.engine.validate;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.validation.KneeFinder;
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

    /** The file holds a public class of its own name, in no package, that implements {@link KneeFinder}. */
    public static FinderFile compile(Path source) {
        String file = String.valueOf(source.getFileName());
        BadInputException.require(file.endsWith(SUFFIX), source + ": a finder is a .java file");
        BadInputException.require(Files.isRegularFile(source), source + ": no such file");
        String name = file.substring(0, file.length() - SUFFIX.length());
        try {
            return new FinderFile(
                    name,
                    new Compiled(source)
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
        try {
            return validation.score(name, finder);
        } catch (RuntimeException e) {
            // A parallel stream may wrap what another thread threw.
            for (Throwable fault = e; fault != null; fault = fault.getCause()) {
                for (StackTraceElement frame : fault.getStackTrace()) {
                    if ((name + SUFFIX).equals(frame.getFileName())) {
                        throw new BadInputException(
                                frame.getFileName() + ":" + frame.getLineNumber() + ": the finder threw " + fault, e);
                    }
                }
            }
            throw e;
        }
    }

    /** The classes of one source file, kept in memory. */
    private static final class Compiled extends ClassLoader {
        private final Map<String, ByteArrayOutputStream> classes = new HashMap<>();

        Compiled(Path source) {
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
                BadInputException.require(compiled, messages.toString().strip());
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
