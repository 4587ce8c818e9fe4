package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyException;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Many choices for one kind of submission. */
final class Draws {
  private final Weights weights;
  private final List<String> open;
  private final Random random = new Random(1);
  private long seconds;
  private final RecentSubmissions recent =
      new RecentSubmissions(() -> TimeUnit.SECONDS.toNanos(seconds));
  private final ApplicationSubmissionContext submission = Federation.submission(null);
  private Optional<String> user = Optional.empty();
  private List<String> groups = Collections.emptyList();
  private StatedPlacement stated = StatedPlacement.NONE;
  private boolean isCurrent = true;
  private int sample = 20000;

  static {
    Configuration configuration = new YarnConfiguration();
    configuration.set("yarn.resource-types", "yarn.io/gpu,scratch,fpga");
    ResourceUtils.resetResourceTypes(configuration);
  }

  Draws(String reply, String open) throws IOException {
    weights = Replies.read(reply);
    this.open = Arrays.asList(open.split(" "));
  }

  Draws labelled(String name) {
    submission.setNodeLabelExpression(name);
    return this;
  }

  Draws asking(String... resources) {
    return withMaster(null, resources);
  }

  Draws withMaster(String label, String... resources) {
    Resource size = Resource.newInstance(1024, 1);
    Arrays.stream(resources).forEach(resource -> size.setResourceValue(resource, 1));
    submission.setAMContainerResourceRequests(
        Arrays.asList(ResourceRequest.newInstance(Priority.UNDEFINED, "*", size, 1, true, label)));
    return this;
  }

  Draws tagged(String resource) {
    return withTag("fedq-needs=" + resource);
  }

  Draws withTag(String tag) {
    submission.setApplicationTags(Collections.singleton(tag));
    return this;
  }

  Draws named(String name) {
    submission.setApplicationName(name);
    return this;
  }

  Draws by(String name, String... ownGroups) {
    user = Optional.of(name);
    groups = Arrays.asList(ownGroups);
    return this;
  }

  Draws under(StatedPlacement placement) {
    stated = placement;
    return this;
  }

  Draws times(int draws) {
    sample = draws;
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
    submission.setQueue(queue);
    GroupLookup lookup = new GroupLookup(name -> groups, Duration.ofMinutes(1));
    Request request = new Request(submission, new Submitter(user, lookup), false);
    for (int index = 0; index < draws; index++) {
      Choice choice = new Choice(weights, stated, request, open, random);
      counts.merge(isCurrent ? choice.weighted(recent) : choice.uniform(), 1, Integer::sum);
    }
    return counts;
  }

  /** Within four standard deviations of the shares. With none, the homes are even. */
  void expect(String queue, String homes, double... shares) throws FederationPolicyException {
    // With one home there is no share to measure. 2,000 draws still find a stray weight of 1%.
    int draws = homes.contains(" ") ? sample : Math.min(sample, 2000);
    Map<String, Integer> counts = count(queue, draws);
    assertEquals(homes, String.join(" ", counts.keySet()));
    int index = 0;
    for (int count : counts.values()) {
      double share = shares.length == 0 ? 1. / counts.size() : shares[index++];
      assertEquals(draws * share, count, 4 * Math.sqrt(draws * share * (1 - share)));
    }
  }

  void expectRefusal(String queue, String words) {
    String message =
        assertThrows(FederationPolicyException.class, () -> count(queue, 1)).getMessage();
    assertTrue(message.contains(words), message);
  }
}
