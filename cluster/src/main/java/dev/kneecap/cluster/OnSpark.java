package dev.kneecap.cluster;

import dev.kneecap.cli.Kneecap;
import java.io.File;
import java.net.URISyntaxException;
import java.util.List;
import org.apache.spark.SparkConf;

/** What {@code spark-submit} starts: Kneecap's command line, with its jobs on the cluster. */
public final class OnSpark {
    private OnSpark() {}

    public static void main(String[] args) throws URISyntaxException {
        if (args.length == 0 || !List.of("plan", "validate").contains(args[0])) {
            System.err.println("kneecap: on Spark, the commands are plan and validate");
            System.exit(2);
        }
        exposeToCompiler();
        int status;
        try (var runner = new SparkRunner(new SparkConf())) {
            status = Kneecap.execute(runner, args);
        }
        // Some cluster managers take any call of exit for a failure.
        if (status != 0) {
            System.exit(status);
        }
    }

    /** {@code --finder} compiles against the class path, and Spark loads this jar from outside it. */
    private static void exposeToCompiler() throws URISyntaxException {
        var jar = new File(OnSpark.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        System.setProperty("java.class.path", System.getProperty("java.class.path") + File.pathSeparator + jar);
    }
}
