package dev.kneecap.engine.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kneecap.analysis.BadInputException;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionTextTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            sweep                                  | {"kind":"sweep"}
            {kind: sweep, sweep_size: 4}           | {"kind":"sweep","sweep_size":4}
            a=1, b = 0.50 ,c=true,d=,e=null        | {"a":1,"b":0.50,"c":true,"d":null,"e":null}
            r=1e3,m=no,z=010,u=http://h/p?x=1      | {"r":"1e3","m":"no","z":"010","u":"http://h/p?x=1"}
            x.y.z=0,x.w[1]=b                       | {"x":{"y":{"z":0},"w":[null,"b"]}}
            s=[1,2],t=3,4,5,u={"a":[1,"],"]}       | {"s":[1,2],"t":[3,4,5],"u":{"a":[1,"],"]}}
            path="a,b.csv",note=it's               | {"path":"a,b.csv","note":"it's"}
            """)
    void readsEveryForm(String text, String json) {
        assertThat(OptionText.parse(text, "kind").toString()).isEqualTo(json);
    }

    @ParameterizedTest
    @ValueSource(strings = {"api_key=sk-1,sk-2", "{\"api_key\": \"sk-1\" sk-2}", "api_key=[sk-1", "a=1,a.b=sk-1"})
    void anErrorNeverRepeatsAValue(String text) {
        assertThatThrownBy(() -> OptionText.parse(text, "kind"))
                .isInstanceOf(BadInputException.class)
                .message()
                .doesNotContain("sk-");
    }

    @Test
    void deepNestingIsRefused() {
        assertThatThrownBy(() -> OptionText.parse("a=" + "[".repeat(20_000) + "]".repeat(20_000), "kind"))
                .isInstanceOf(BadInputException.class);
        assertThatThrownBy(() -> OptionText.parse("a" + ".a".repeat(20_000) + "=1", "kind"))
                .isInstanceOf(BadInputException.class);
    }

    @Property(seed = "1", tries = 3000)
    void anyTextIsReadOrRefusedCleanly(
            @ForAll
                    @StringLength(max = 14)
                    @Chars({'a', '1', '=', '=', ',', '.', '[', ']', '{', '}', '"', '\'', ':', ' ', '\\', '*', '&'})
                    String text) {
        try {
            assertThat(OptionText.parse(text, "kind").isObject()).isTrue();
        } catch (BadInputException e) {
            assertThat(e.getMessage()).isNotBlank();
        }
    }
}
