package dev.kneecap.jmh.kernels;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.kernel.KernelCase;
import dev.kneecap.kernels.Team;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** One build of the kernels module, loaded apart from every other so that the JIT compiles each on its own. */
record KernelBuild(String name, URL classes) {
    static KernelBuild own() {
        return new KernelBuild("this build", homeOf(Team.class));
    }

    static KernelBuild in(Path jar) {
        BadInputException.require(Files.exists(jar), jar + ": no such file");
        String what = jar + " is not a jar of Kneecap's kernels; scripts/build-kernels makes one";
        try (var zip = new ZipFile(jar.toFile())) {
            BadInputException.require(zip.getEntry(Team.class.getName().replace('.', '/') + ".class") != null, what);
            return new KernelBuild(jar.toString(), jar.toUri().toURL());
        } catch (IOException e) {
            throw new BadInputException(what, e);
        }
    }

    /** Whether each of the jar's classes is in this build, byte for byte. */
    static boolean isOwn(Path jar) {
        try (var zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : zip.stream()
                    .filter(each -> each.getName().endsWith(".class"))
                    .toList()) {
                try (InputStream own = Team.class.getResourceAsStream("/" + entry.getName())) {
                    if (own == null
                            || !Arrays.equals(
                                    own.readAllBytes(),
                                    zip.getInputStream(entry).readAllBytes())) {
                        return false;
                    }
                }
            }
            return true;
        } catch (IOException e) {
            throw new BadInputException(jar + " cannot be read: " + e.getMessage(), e);
        }
    }

    private static URL homeOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    /** A {@link ReadyKernel} of this build. The class path is out of its sight, so no other build's class can fill in. */
    Object prepare(UnaryOperator<String> parameter) {
        URL[] path = {classes, homeOf(ReadyKernel.class), homeOf(KernelCase.class)};
        try {
            return new URLClassLoader(path, ClassLoader.getPlatformClassLoader())
                    .loadClass(ReadyKernel.class.getName())
                    .getConstructor(UnaryOperator.class)
                    .newInstance(parameter);
        } catch (ReflectiveOperationException | LinkageError e) {
            Throwable cause = e instanceof InvocationTargetException thrown ? thrown.getTargetException() : e;
            // JMH sends the exception to another JVM, which could not load a cause from that class loader.
            throw new IllegalStateException(name + ": "
                    + (cause instanceof LinkageError
                            ? "its kernels are called in another way (" + cause + "); time it in a run of its own"
                            : cause.getMessage()));
        }
    }
}
