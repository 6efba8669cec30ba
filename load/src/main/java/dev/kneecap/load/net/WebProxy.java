package dev.kneecap.load.net;

import dev.kneecap.analysis.BadInputException;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP proxy, as the environment names it for curl and for Python. The JDK reads only its own properties.
 *
 * @param credentials {@code user:password}, if the proxy asks for them
 */
public record WebProxy(InetSocketAddress address, @Nullable String credentials) {
    /** The proxy for a URL: none for this machine, nor for a host or domain in {@code no_proxy}. */
    public static Optional<WebProxy> of(URI url, Map<String, String> environment) {
        String host = url.getHost().toLowerCase(Locale.ROOT);
        boolean direct = Loopback.is(host)
                || variable("no_proxy", environment).stream()
                        .flatMap(list -> Pattern.compile("[,\\s]+")
                                .splitAsStream(list.getValue().toLowerCase(Locale.ROOT)))
                        .anyMatch(entry -> covers(entry, host) || covers(entry, host + ":" + url.getPort()));
        return direct
                ? Optional.empty()
                : variable(url.getScheme().toLowerCase(Locale.ROOT) + "_proxy", environment)
                        .or(() -> variable("all_proxy", environment))
                        .map(setting -> parse(setting.getKey(), setting.getValue()));
    }

    private static boolean covers(String entry, String host) {
        return entry.equals("*") || ("." + host).endsWith("." + entry.replaceFirst("^\\*?\\.", ""));
    }

    private static Optional<Map.Entry<String, String>> variable(String name, Map<String, String> environment) {
        return Stream.of(name, name.toUpperCase(Locale.ROOT))
                .map(spelling -> Map.entry(
                        spelling, environment.getOrDefault(spelling, "").strip()))
                .filter(setting -> !setting.getValue().isEmpty())
                .findFirst();
    }

    /** The value is never quoted, as it can hold a password. */
    private static WebProxy parse(String name, String value) {
        String fault = name + " must be a proxy of the form http://[USER:PASSWORD@]HOST[:PORT]";
        try {
            var url = new URI(value.contains("://") ? value : "http://" + value);
            BadInputException.require("http".equalsIgnoreCase(url.getScheme()) && url.getHost() != null, fault);
            return new WebProxy(
                    InetSocketAddress.createUnresolved(url.getHost(), url.getPort() < 0 ? 80 : url.getPort()),
                    url.getUserInfo());
        } catch (URISyntaxException | IllegalArgumentException _) {
            throw new BadInputException(fault);
        }
    }

    /** The value of the Proxy-Authorization header. */
    public Optional<String> authorization() {
        return Optional.ofNullable(credentials)
                .map(text -> "Basic " + Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8)));
    }

    @Override
    public String toString() {
        return "the proxy at " + address.getHostString() + ":" + address.getPort();
    }
}
