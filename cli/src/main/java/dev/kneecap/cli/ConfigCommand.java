package dev.kneecap.cli;

import dev.kneecap.engine.spec.Environment;
import dev.kneecap.formats.out.JsonValues;
import dev.kneecap.reports.words.Words;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import tools.jackson.databind.node.ObjectNode;

@Command(
        name = "config",
        description = "Prints the settings in force, under their environment names.",
        mixinStandardHelpOptions = true)
final class ConfigCommand implements Runnable {
    @Option(names = "--json", description = "Print them as one JSON object.")
    private boolean json;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    @Override
    public void run() {
        PrintWriter out = command.commandLine().getOut();
        ObjectNode values = JsonValues.object();
        for (Environment setting : Environment.values()) {
            values.put(setting.name(), setting.shown());
            if (!json) {
                out.printf("%-42s # %s%n", setting.name() + "=" + Words.printable(setting.shown()), setting.meaning());
            }
        }
        if (json) {
            out.println(values.toPrettyString());
        }
        out.flush();
    }
}
