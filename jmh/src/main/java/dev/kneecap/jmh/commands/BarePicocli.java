package dev.kneecap.jmh.commands;

import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The baseline for start-up: a picocli program that only prints its help. */
@Command(name = "bare", mixinStandardHelpOptions = true)
public final class BarePicocli {
    private BarePicocli() {}

    public static void main(String[] args) {
        System.exit(new CommandLine(new BarePicocli()).execute(args));
    }
}
