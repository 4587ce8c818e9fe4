package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyException;

/** Many choices for one kind of submission. */
final class Draws {
  private static final int DRAWS = 20000;

  private final Weights weights;
  private final List<String> open;
  private final Random random = new Random(1);
  private long seconds;
  private final RecentSubmissions recent =
      new RecentSubmissions(() -> TimeUnit.SECONDS.toNanos(seconds));
  private String label = "";
  private List<String> master = Collections.emptyList();
  private List<String> tagged = Collections.emptyList();
  private boolean isCurrent = true;

  Draws(String reply, String open) throws IOException {
    weights = Replies.read(reply);
    this.open = Arrays.asList(open.split(" "));
  }

  Draws labelled(String name) {
    label = name;
    return this;
  }

  Draws asking(String... resources) {
    master = Arrays.asList(resources);
    return this;
  }

  Draws tagged(String... resources) {
    tagged = Arrays.asList(resources);
    return this;
  }

  Draws expired() {
    isCurrent = false;
    return this;
  }

  void pollAfter(long pause) {
    seconds += pause;
    recent.forgetThoseKnownTo(weights);
  }

  Map<String, Integer> count(String queue, int draws) throws FederationPolicyException {
    Map<String, Integer> counts = new TreeMap<>();
    for (int index = 0; index < draws; index++) {
      Choice choice = new Choice(weights, new Request(queue, label, master, tagged), open, random);
      counts.merge(isCurrent ? choice.weighted(recent) : choice.uniform(), 1, Integer::sum);
    }
    return counts;
  }

  /** Within four standard deviations of the shares. With none, the homes are even. */
  void expect(String queue, String homes, double... shares) throws FederationPolicyException {
    Map<String, Integer> counts = count(queue, DRAWS);
    assertEquals(homes, String.join(" ", counts.keySet()));
    int index = 0;
    for (int count : counts.values()) {
      double share = shares.length == 0 ? 1. / counts.size() : shares[index++];
      assertEquals(DRAWS * share, count, 4 * Math.sqrt(DRAWS * share * (1 - share)));
    }
  }

  void expectRefusal(String queue, String words) {
    String message =
        assertThrows(FederationPolicyException.class, () -> count(queue, 1)).getMessage();
    assertTrue(message.contains(words), message);
  }
}
