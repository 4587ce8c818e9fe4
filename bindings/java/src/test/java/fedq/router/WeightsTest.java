package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WeightsTest {
  private static String homes(String reply, String queue) throws IOException {
    return String.join(" ", Replies.sharesOf(Replies.read(reply), queue));
  }

  @ParameterizedTest
  @CsvSource({
    "root.ml.train, east south",
    "ml.train, east south",
    "train, east south",
    "' train ', east south",
    "été, south",
    "root.a.twin, east",
    "twin, west",
    "root.c, west",
    "root.users.known, east",
    "root.users.new, south",
    "users.new, south",
    "root.users.team.new, south",
    "root.usersnew, west",
    "root.stuck, ''",
    "stuck, ''",
    "default, west",
    "'', west",
    ", west"
  })
  void resolvesQueuesAsTheyAreSubmitted(String queue, String homes) throws IOException {
    assertEquals(homes, homes(Replies.FLEET, queue));
  }

  @Test
  void noQueueIsTheDefaultQueue() throws IOException {
    String reply = Replies.FLEET.replace("root.a.twin", "root.default");
    assertEquals("east", homes(reply, null));
    assertEquals("east", homes(reply, ""));
  }

  @Test
  void rootCreatesAnyQueueButTheDefault() throws IOException {
    String reply = Replies.FLEET.replace("'parents': {", "'parents': {'root': {'east': 1}, ");
    assertEquals("east", homes(reply, "new"));
    assertEquals("south", homes(reply, "root.users.new"));
    assertEquals("west", homes(reply, "default"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-0.5", "2", "1e999", "null", "'NaN'", "'much'", "[]"})
  void refusesWhatIsNoWeight(String weight) {
    assertThrows(IOException.class, () -> Replies.read(Replies.FLEET.replace("0.75", weight)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "null",
        "{}",
        "[]",
        "<html>",
        "{'queues': {'root.a': null}, 'parents': {}, 'subClusters': {}}",
        "{'queues': {}, 'parents': {}, 'subClusters': {'east': {}}}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}, 'rules': [{'needs': null}]}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}, 'rules': [{'allowed': [null]}]}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}, 'partitions': {'a': {}}}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}, 'partitions': null}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}, 'defaultLabels': [{'labels': null}]}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}, 'placement': [{}]}",
        "{'queues': {}, 'parents': {}, 'subClusters': {}} {}"
      })
  void refusesOtherReplies(String reply) {
    assertThrows(IOException.class, () -> Replies.read(reply));
  }
}
