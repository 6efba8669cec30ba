package dev.kneecap.load.text;

import dev.kneecap.analysis.BadInputException;
import dev.kneecap.load.net.Loopback;
import dev.kneecap.load.net.WebProxy;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;

/** Downloads a file from Hugging Face or a mirror. It follows redirects itself, to decide who sees the token. */
final class Hub {
    private static final int MAX_REDIRECTS = 8;
    private static final Duration REPLY_TIMEOUT = Duration.ofSeconds(30);
    private static final Duration DOWNLOAD_TIMEOUT = Duration.ofMinutes(10);

    private final URI endpoint;
    private final String token;
    private final Function<URI, Optional<WebProxy>> proxies;

    /** A file's bytes, and the commit that it is from; empty if the hub does not say. */
    @SuppressWarnings("ArrayRecordComponent")
    record Download(byte[] body, String commit) {}

    /** An empty token is none. */
    Hub(String endpoint, String token, Function<URI, Optional<WebProxy>> proxies) {
        this.proxies = proxies;
        // Neither value is quoted, here or in a cause: a URL can hold a password.
        this.endpoint = httpUrl(() -> URI.create(endpoint.replaceFirst("/*$", "/")), "HF_ENDPOINT");
        BadInputException.require(token.matches("\\p{Graph}*"), "HF_TOKEN has characters that no token has");
        this.token = token;
    }

    Download download(String path, int maxBytes) {
        URI url = endpoint.resolve(path);
        Optional<String> commit = Optional.empty();
        for (int redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
            HttpResponse<byte[]> response = get(url, maxBytes);
            commit = commit.or(() -> response.headers().firstValue("X-Repo-Commit"));
            if (response.statusCode() == 200) {
                return new Download(response.body(), commit.orElse(""));
            }
            url = redirect(response);
        }
        throw fault(url, "redirected more than " + MAX_REDIRECTS + " times");
    }

    /** The token is for the endpoint alone, and does not cross a network in the clear. */
    boolean sendsTokenTo(URI url) {
        return !token.isEmpty()
                && url.getScheme().equalsIgnoreCase(endpoint.getScheme())
                && url.getHost().equalsIgnoreCase(endpoint.getHost())
                && url.getPort() == endpoint.getPort()
                && (url.getScheme().equalsIgnoreCase("https") || Loopback.is(url.getHost()));
    }

    private HttpResponse<byte[]> get(URI url, int maxBytes) {
        HttpRequest.Builder request = HttpRequest.newBuilder(url).timeout(REPLY_TIMEOUT);
        if (sendsTokenTo(url)) {
            request.header("Authorization", "Bearer " + token);
        }
        HttpClient.Builder builder = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
        proxies.apply(url).ifPresent(proxy -> {
            builder.proxy(ProxySelector.of(proxy.address()));
            proxy.authorization().ifPresent(value -> request.header("Proxy-Authorization", value));
        });
        HttpClient client = builder.build();
        try {
            return client.sendAsync(request.build(), BodyHandlers.limiting(BodyHandlers.ofByteArray(), maxBytes))
                    .get(DOWNLOAD_TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw fault(url, "failed: " + e.getCause());
        } catch (TimeoutException _) {
            throw fault(url, "took more than " + DOWNLOAD_TIMEOUT.toMinutes() + " minutes");
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw fault(url, "was interrupted");
        } finally {
            client.shutdownNow();
        }
    }

    private URI redirect(HttpResponse<?> response) {
        URI url = response.uri();
        int status = response.statusCode();
        Optional<String> location = response.headers().firstValue("Location");
        if (status / 100 == 3 && location.isPresent()) {
            return httpUrl(() -> url.resolve(location.get()), "a redirect from " + url.getHost());
        }
        String hint = switch (status) {
            case 401, 403 ->
                sendsTokenTo(url)
                        ? "; check the name, and that HF_TOKEN gives access to the model"
                        : "; check the name. A gated model needs HF_TOKEN, which is sent only to the endpoint, over HTTPS or loopback";
            case 404 -> "; there is no such model, or it has no " + TokenizerFinder.FILE;
            case 407 -> "; put the proxy's user and password in its URL";
            default -> "";
        };
        throw fault(url, "got HTTP " + status + hint);
    }

    private static URI httpUrl(Supplier<URI> parse, String what) {
        try {
            return HttpRequest.newBuilder(parse.get()).build().uri();
        } catch (IllegalArgumentException _) {
            throw new BadInputException(what + " is not an http or https URL");
        }
    }

    /** It has no cause, and is searched for the token, since a library's message can quote what a server sent back. */
    private BadInputException fault(URI url, String what) {
        String message = "no such file or folder, and the download from " + url.getHost()
                + proxies.apply(url).map(proxy -> " through " + proxy).orElse("") + " " + what;
        String printable = message.replaceAll("\\p{Cntrl}", " ");
        return new BadInputException(token.isEmpty() ? printable : printable.replace(token, "***"));
    }
}
