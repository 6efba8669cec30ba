package dev.kneecap.load.client.config;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The part of a URL that decides who receives a request, and with it the key. */
public record UrlOrigin(boolean tls, String host, int port) {
    /** {@link URI#getHost} would refuse the underscores that container names have. */
    private static final Pattern AUTHORITY = Pattern.compile("(?:\\[([\\p{XDigit}:.]+)]|([\\w.-]+))(?::(\\d{1,5}))?");

    private static final int MAX_PORT = 65_535;

    /** Null unless the URL is HTTP or HTTPS, with a valid host and port. */
    public static @Nullable UrlOrigin of(URI url) {
        boolean tls = "https".equalsIgnoreCase(url.getScheme());
        Matcher authority = AUTHORITY.matcher(Objects.requireNonNullElse(url.getRawAuthority(), ""));
        if (!(tls || "http".equalsIgnoreCase(url.getScheme())) || !authority.matches()) {
            return null;
        }
        String host = Objects.requireNonNullElse(authority.group(1), authority.group(2));
        int usualPort = tls ? 443 : 80;
        int port = authority.group(3) == null ? usualPort : Integer.parseInt(authority.group(3));
        return port == 0 || port > MAX_PORT ? null : new UrlOrigin(tls, host.toLowerCase(Locale.ROOT), port);
    }
}
