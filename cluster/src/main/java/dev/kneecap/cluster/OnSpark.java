package dev.kneecap.cluster;

import dev.kneecap.cli.Kneecap;
import java.util.List;
import org.apache.spark.SparkConf;

/** What {@code spark-submit} starts: Kneecap's command line, with its jobs on the cluster. */
public final class OnSpark {
    private OnSpark() {}

    public static void main(String[] args) {
        if (args.length == 0 || !List.of("plan", "validate").contains(args[0])) {
            System.err.println("kneecap: on Spark, the commands are plan and validate");
            System.exit(2);
        }
        int status;
        try (var runner = new SparkRunner(new SparkConf())) {
            status = Kneecap.execute(runner, args);
        }
        // Some cluster managers take any call of exit for a failure.
        if (status != 0) {
            System.exit(status);
        }
    }
}
