package dev.kneecap.load.client.config;

import static dev.kneecap.analysis.BadInputException.require;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.analysis.workload.Request;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A server and how to talk to it. Make one with {@link #builder}, which holds the defaults.
 *
 * @param target with no trailing slash and no {@code /v1}
 * @param model null to take the first that the server lists
 * @param format null for chat, or for plain completions if the server has no chat route
 * @param routes the paths, below the target, that differ from the usual ones
 * @param headers all that are sent, the API key's among them
 * @param body merged deeply into each request; a null removes a field
 * @param maxTokens the limit for a request that has no output length, or {@link Request#UNLIMITED}
 * @param http2 whether to offer HTTP/2 in the TLS handshake; plain HTTP is always HTTP/1.1
 * @param followRedirects within the target's origin; one that leaves it is never followed
 * @param freshPrompts whether prompts start with a marker that is new for each point
 */
public record ClientConfig(
        URI target,
        @Nullable String model,
        @Nullable RequestFormat format,
        Map<Route, String> routes,
        Map<String, Secret> headers,
        Map<String, Secret> params,
        ObjectNode body,
        boolean stream,
        int maxTokens,
        Timeouts timeouts,
        boolean http2,
        boolean verify,
        boolean followRedirects,
        boolean validateBackend,
        boolean freshPrompts,
        Redactor redactor) {

    public static Builder builder(String target) {
        return new Builder(parseTarget(target));
    }

    /** The route's address, fit to show: it has no query. */
    public URI url(Route route) {
        return URI.create(target + routes.getOrDefault(route, route.path()).split("\\?", 2)[0]);
    }

    /** The route's path and query, as they are sent. */
    public String requestUri(Route route) {
        var uri = new StringBuilder(target.getRawPath()).append(routes.getOrDefault(route, route.path()));
        params.forEach((name, value) -> uri.append(uri.indexOf("?") < 0 ? '?' : '&')
                .append(URLEncoder.encode(name, StandardCharsets.UTF_8))
                .append('=')
                .append(URLEncoder.encode(value.reveal(), StandardCharsets.UTF_8)));
        return uri.toString();
    }

    /** The URL is not repeated in errors, as it may hold a password. */
    private static URI parseTarget(String text) {
        URI url = parse(text.strip().replaceFirst("/+$", "").replaceFirst("(?<!/)/v1$", ""), "the target");
        require(
                url.getScheme() != null && url.getScheme().matches("(?i)https?"),
                "the target must start with http:// or https://");
        require(
                url.getRawAuthority() == null || !url.getRawAuthority().contains("@"),
                "the target holds a user or password; give an API key or an Authorization header instead");
        require(
                url.getRawQuery() == null && url.getRawFragment() == null,
                "the target holds a query; give it as extra params instead");
        require(UrlOrigin.of(url) != null, "the target has no valid host and port");
        return url;
    }

    private static URI parse(String text, String what) {
        try {
            return new URI(text);
        } catch (URISyntaxException e) {
            throw new BadInputException(what + " is not a valid URL: "
                    + (text.startsWith("/") || text.contains("://")
                            ? e.getReason()
                            : "begin it with http:// or https://"));
        }
    }

    public UrlOrigin origin() {
        return Objects.requireNonNull(UrlOrigin.of(target));
    }

    /** Starts from the defaults. */
    public static final class Builder {
        private static final Pattern SECRET_NAME =
                Pattern.compile("(?i)auth|key|token|secret|cookie|passw|credential|sig|session");
        /** Under any other name, a value this long may still be a secret. */
        private static final int SECRET_LENGTH = 12;

        private final URI target;
        private final Map<Route, String> routes = new EnumMap<>(Route.class);
        private final Map<String, Optional<String>> headers = new LinkedHashMap<>();
        private final Map<String, Secret> params = new LinkedHashMap<>();
        private final List<String> secrets = new ArrayList<>();
        private @Nullable String model;
        private @Nullable RequestFormat format;
        private @Nullable Secret apiKey;
        private ObjectNode body = JsonNodeFactory.instance.objectNode();
        private boolean stream = true;
        private int maxTokens = Request.UNLIMITED;
        private Timeouts timeouts = Timeouts.DEFAULTS;
        private boolean http2 = true;
        private boolean verify = true;
        private boolean followRedirects = true;
        private boolean validateBackend = true;
        private boolean freshPrompts = true;

        private Builder(URI target) {
            this.target = target;
        }

        public Builder model(@Nullable String name) {
            model = name == null || name.isBlank() ? null : name;
            return this;
        }

        public Builder format(@Nullable RequestFormat value) {
            format = value;
            return this;
        }

        public Builder route(Route route, String path) {
            String below = "/" + path.replaceFirst("^/+", "");
            var _ = parse(below, "the path for " + route.path());
            routes.put(route, below);
            return this;
        }

        public Builder apiKey(@Nullable Secret key) {
            apiKey =
                    key == null || key.reveal().isBlank() ? null : new Secret(headerValue(key.reveal(), "the API key"));
            return this;
        }

        /** A null value removes a header that would otherwise be sent. */
        public Builder header(String name, @Nullable String value) {
            require(name.matches("[\\w!#$%&'*+.^`|~-]+"), "an extra header's name has a character that HTTP forbids");
            require(
                    !name.matches("(?i)content-length|transfer-encoding"),
                    "the header " + name + " is set by the client itself");
            Optional<String> sent = Optional.ofNullable(value).map(text -> headerValue(text, "the header " + name));
            headers.put(name, sent);
            sent.ifPresent(text -> noteIfSecret(name, text));
            return this;
        }

        public Builder param(String name, String value) {
            params.put(name, new Secret(value));
            noteIfSecret(name, value);
            return this;
        }

        private void noteIfSecret(String name, String value) {
            boolean named = SECRET_NAME.matcher(name).find();
            if (named || value.length() >= SECRET_LENGTH) {
                secrets.add(value);
            }
            if (named) {
                // A server may echo the credential without its scheme, or one cookie of several.
                secrets.add(value.substring(value.lastIndexOf(' ') + 1));
                Pattern.compile("[ ;,=]")
                        .splitAsStream(value)
                        .filter(part -> part.length() >= SECRET_LENGTH)
                        .forEach(secrets::add);
            }
        }

        private static String headerValue(String value, String what) {
            require(value.strip().matches("[ -~]*"), what + " has a character that a header cannot hold");
            return value.strip();
        }

        public Builder body(ObjectNode extra) {
            require(
                    !extra.has("messages") && !extra.has("prompt"),
                    "the extra body cannot set messages or prompt; they come from the data");
            require(
                    extra.path("n").asInt(1) == 1,
                    "the extra body cannot set n; only one choice of a reply is measured");
            body = extra.deepCopy();
            return this;
        }

        public Builder stream(boolean value) {
            stream = value;
            return this;
        }

        public Builder maxTokens(int tokens) {
            require(tokens >= 0 && tokens <= Request.MAX_TOKENS, "max_tokens is out of range: " + tokens);
            maxTokens = tokens;
            return this;
        }

        public Builder timeouts(Timeouts value) {
            timeouts = value;
            return this;
        }

        public Builder http2(boolean value) {
            http2 = value;
            return this;
        }

        public Builder verify(boolean value) {
            verify = value;
            return this;
        }

        public Builder followRedirects(boolean value) {
            followRedirects = value;
            return this;
        }

        public Builder validateBackend(boolean value) {
            validateBackend = value;
            return this;
        }

        public Builder freshPrompts(boolean value) {
            freshPrompts = value;
            return this;
        }

        public ClientConfig build() {
            var sent = new TreeMap<String, Secret>(String.CASE_INSENSITIVE_ORDER);
            var hidden = new ArrayList<>(secrets);
            sent.put("Content-Type", new Secret("application/json"));
            sent.put("Accept", new Secret("*/*"));
            sent.put("User-Agent", new Secret("kneecap"));
            if (apiKey != null) {
                sent.put("Authorization", new Secret("Bearer " + apiKey.reveal()));
                hidden.add(apiKey.reveal());
            }
            headers.forEach((name, value) ->
                    value.ifPresentOrElse(text -> sent.put(name, new Secret(text)), () -> sent.remove(name)));
            return new ClientConfig(
                    target,
                    model,
                    format,
                    Map.copyOf(routes),
                    Collections.unmodifiableMap(sent),
                    Collections.unmodifiableMap(new LinkedHashMap<>(params)),
                    body,
                    stream,
                    maxTokens,
                    timeouts,
                    http2,
                    verify,
                    followRedirects,
                    validateBackend,
                    freshPrompts,
                    new Redactor(hidden));
        }
    }
}
