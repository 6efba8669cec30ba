package dev.kneecap.cli;

import dev.kneecap.engine.spec.SimBackend;
import dev.kneecap.load.serve.SimulatedEndpoint;
import dev.kneecap.sim.catalogue.Catalogue;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code kneecap serve}. */
@Command(
        name = "serve",
        description = {
            "Runs the simulator in real time as an OpenAI-compatible server, until Ctrl-C.",
            "It answers /v1/chat/completions, /v1/completions, /v1/models, /health and /metrics."
        },
        footer = {
            "%nExamples:",
            "  kneecap serve",
            "  kneecap serve --backend kind=sim,gpu=h100,max_num_seqs=32 --port 9000"
        },
        sortOptions = false,
        showDefaultValues = true)
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class ServeCommand implements Callable<Integer> {
    @Spec
    CommandSpec spec;

    @Option(names = "--backend", paramLabel = "kind=sim,...", description = "The server to simulate, as in run.")
    String backend = "kind=sim,model=" + Catalogue.DEFAULT_MODEL + ",gpu=h100";

    @Option(names = "--port", paramLabel = "N", description = "The port to listen on; 0 picks a free one.")
    int port = 8000;

    @Option(names = "--host", paramLabel = "ADDRESS", description = "The address to listen on. No API key is checked.")
    String host = "127.0.0.1";

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Override
    public Integer call() {
        SimBackend simulated = SimBackend.parse(backend);
        PrintWriter err = spec.commandLine().getErr();
        try (var endpoint = SimulatedEndpoint.start(simulated.deployment(), host, port, err::println)) {
            err.println("Simulating " + simulated.description() + ". Press Ctrl-C to stop.");
            boolean bareIpv6 = host.contains(":") && !host.startsWith("[");
            spec.commandLine()
                    .getOut()
                    .println("http://" + (bareIpv6 ? "[" + host + "]" : host) + ":" + endpoint.port());
            // There is nothing to save, so Ctrl-C may simply end the JVM.
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return Kneecap.INTERRUPTED;
    }
}
