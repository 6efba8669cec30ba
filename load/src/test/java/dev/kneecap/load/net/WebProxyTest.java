package dev.kneecap.load.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing is sent here; only the rules are asked. */
class WebProxyTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            https://hub.example   | https_proxy=http://p:1 HTTPS_PROXY=q:2     | p:1
            https://hub.example   | HTTPS_PROXY=u:secret@q:2 all_proxy=r       | q:2
            https://hub.example   | http_proxy=p:1 ALL_PROXY=r                 | r:80
            https://hub.example   | http_proxy=p:1                             |
            http://127.0.0.1:9    | http_proxy=p:1                             |
            https://a.hub.example | https_proxy=p:1 no_proxy=x,.hub.example    |
            https://hub.example   | https_proxy=p:1 NO_PROXY=*                 |
            https://hub.example:8 | https_proxy=p:1 no_proxy=hub.example:8     |
            https://myhub.example | https_proxy=p:1 no_proxy=hub.example       | p:1
            """)
    void followsTheUsualVariables(URI url, String variables, String expected) {
        Map<String, String> environment = Pattern.compile(" ")
                .splitAsStream(variables)
                .map(each -> each.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));

        assertThat(WebProxy.of(url, environment).map(WebProxy::toString))
                .isEqualTo(Optional.ofNullable(expected).map(address -> "the proxy at " + address));
    }

    @ParameterizedTest
    @ValueSource(strings = {"socks5://u:secret@p:1", "http://u:secret@p:99999", "http://u:secret word@p"})
    void aProxyThatCannotBeUsedIsRefusedWithoutItsPassword(String value) {
        assertThatThrownBy(() -> WebProxy.of(URI.create("https://hub.example"), Map.of("HTTPS_PROXY", value)))
                .hasMessageContaining("HTTPS_PROXY must be")
                .hasMessageNotContaining("secret")
                .hasNoCause();
    }
}
