package dev.kneecap.load.net;

import java.util.regex.Pattern;

/** Tells this machine's own names by their spelling alone, so that no lookup can change the answer. */
public final class Loopback {
    private static final Pattern NAMES = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|::1|\\[::1]");

    private Loopback() {}

    public static boolean is(String host) {
        return NAMES.matcher(host).matches();
    }
}
