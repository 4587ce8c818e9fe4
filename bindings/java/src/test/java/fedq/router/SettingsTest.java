package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://a:1,https://b/fedq,poll=2s,token-file=/etc/t",
        "\r\n\thttp://a:1/, https://b/fedq/v1/weights\r\n poll=2000ms token-file=/etc/t,\r\n",
        "token-file=/etc/t\u00a0poll=2s http://a:1 https://b/fedq/" // A no-break space.
      })
  void takesAnyLayout(String params) {
    Settings settings = Settings.parse(params);
    assertEquals(
        "[http://a:1/v1/weights, https://b/fedq/v1/weights]", settings.addresses.toString());
    assertEquals("/etc/t", settings.tokenFile.get().toString());
    assertEquals(Duration.ofSeconds(2), settings.poll);
    assertEquals(Duration.ofMinutes(5), settings.keep);
  }

  @ParameterizedTest
  @CsvSource({
    "'', names no address",
    "fedq:8750, is neither",
    "file:///etc/weights, is no http",
    "http://a:99999, is no http",
    "http://a;http://b, http://a;http://b",
    "http://a/;http://b, is no http",
    "http://user:secret@a, use token-file",
    "http://a?token=secret, use token-file",
    "http://a token=secret, is neither",
    "http://a poll=5, write a time",
    "http://a poll=1.5s, write a time",
    "http://a poll=0s, write a time",
    "http://a keep=999999999d, write a time",
    "http://a poll = 5s, is neither",
    "http://a poll=5s poll=6s, given twice",
    "http://a poll=3m, twice as long",
    "http://a placement.=/a.xml, is neither",
    "http://a placement.east=a placement.east=b, given twice",
    "http://a seed=x, not a whole number"
  })
  void namesTheFaultAndNoSecret(String params, String words) {
    String message =
        assertThrows(IllegalArgumentException.class, () -> Settings.parse(params)).getMessage();
    assertTrue(message.contains(words), message);
    assertFalse(message.contains("secret"), message);
  }

  @Test
  void textStaysOnItsLine() {
    assertEquals("\"a?b?[0mé\"", Text.quoted("a\nb\033[0mé"));
  }
}
