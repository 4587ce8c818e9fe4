package fedq.router;

import static fedq.router.Federation.submission;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.util.VersionInfo;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ReservationId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.policies.RouterPolicyFacade;
import org.apache.hadoop.yarn.server.federation.store.records.ReservationHomeSubCluster;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterState;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** One process's life, in order, since its poller starts only once. */
class PolicyTest {
  private static final String ALL = "east south west";

  private final Log log = new Log();
  private Federation federation;
  private RouterPolicyFacade router;

  @Test
  @Timeout(120)
  void routesThroughHadoopsFacade() throws Exception {
    try (FaultyService service = new FaultyService()) {
      survivesBadParams();
      federation = new Federation(service.url() + " poll=100ms keep=5s seed=1");
      service.mayAnswer.drainPermits();
      router = federation.router();
      // A silent service holds up submissions only at first.
      assertEquals(ALL, homes(submission("train")));
      service.mayAnswer.release(1000000);
      awaitLog("Routing by fedq's weights", 1);
      hasOnePollerForAllUsersAndQueues();
      readsWhatIsAskedFor();
      heedsTheRouter();
      keepsTheRulesOfExpiredWeights(service);
    }
  }

  private void survivesBadParams() throws YarnException {
    federation = new Federation("fedq:8750");
    router = federation.router();
    router = federation.router();
    assertEquals(ALL, homes(submission("train")));
    assertEquals(1, log.linesWith("ERROR - fedq is not routing"));
  }

  private void hasOnePollerForAllUsersAndQueues() throws YarnException {
    federation.storePolicy("root.c", FedqPolicyManager.class);
    for (int user = 0; user < 3; user++) {
      router = federation.router();
      assertEquals("east south", homes(submission("train")));
      assertEquals("west", homes(submission("root.c")));
      assertEquals("west", homes(submission(null)));
    }
    assertEquals(1, threadsNamed("fedq-weights"));
  }

  private void readsWhatIsAskedFor() throws YarnException {
    Resource plain = Resource.newInstance(1024, 1);
    Resource gpu = Resource.newInstance(1024, 1);
    gpu.setResourceValue("yarn.io/gpu", 1);
    ApplicationSubmissionContext submission = submission("etl");
    submission.setResource(plain);
    assertEquals(ALL, homes(submission));
    submission.setResource(gpu);
    assertEquals("east south", homes(submission));
    submission.setAMContainerResourceRequests(master(plain, null));
    assertEquals(ALL, homes(submission));
    submission.setNodeLabelExpression("slow");
    assertEquals("south", homes(submission));
    // Both labels are needed: the master's, and that of its containers.
    submission.setAMContainerResourceRequests(master(plain, "fast"));
    assertEquals("south", homes(submission));
    submission.setNodeLabelExpression(null);
    assertEquals("east south", homes(submission));

    ApplicationSubmissionContext tagged = submission("etl");
    tagged.setApplicationTags(new TreeSet<>(Arrays.asList("nightly", "fedq-needs=memory")));
    assertEquals(ALL, homes(tagged));
    tagged.setApplicationTags(new TreeSet<>(Arrays.asList("nightly", "FEDQ-NEEDS=yarn.io/GPU")));
    assertEquals("east south", homes(tagged));
    tagged.setApplicationTags(new TreeSet<>(Arrays.asList("fedq-needs:gpu", "fedq-needs=scratch")));
    assertEquals("south", homes(tagged));
  }

  private void heedsTheRouter() throws YarnException {
    assertEquals("south west", homes(submission("etl"), "east"));
    assertThrows(YarnException.class, () -> homes(submission("etl"), ALL.split(" ")));

    ApplicationSubmissionContext reserved = submission("train");
    reserved.setReservationID(ReservationId.newInstance(1, 1));
    if (VersionInfo.getVersion().startsWith("3.3.")) {
      // Its state store has no reservations.
      assertEquals("east south", homes(reserved));
    } else {
      federation.facade.addReservationHomeSubCluster(
          ReservationHomeSubCluster.newInstance(
              reserved.getReservationID(), SubClusterId.newInstance("west")));
      assertEquals("west", homes(reserved));
    }

    federation.register("south", SubClusterState.SC_LOST);
    assertEquals("east west", homes(submission("etl")));
  }

  private void keepsTheRulesOfExpiredWeights(FaultyService service) throws Exception {
    service.reply = Replies.RULED;
    while (!homes(submission("cards")).equals("east")) {
      Thread.sleep(10);
    }
    assertEquals("west", homes(submission("stopped")));
    long outages = log.linesWith("the choice is uniform");
    service.status = 503;
    awaitLog("the choice is uniform", outages + 1);
    assertEquals("east west", homes(submission("stopped")));
    assertEquals("east", homes(submission("cards")));
    assertEquals("east", homes(submission("guessed")));
    assertThrows(YarnException.class, () -> homes(submission("lost")));
  }

  private void awaitLog(String words, long lines) throws InterruptedException {
    while (log.linesWith(words) < lines) {
      Thread.sleep(10);
    }
  }

  private static List<ResourceRequest> master(Resource size, String label) {
    return Arrays.asList(
        ResourceRequest.newInstance(Priority.UNDEFINED, "*", size, 1, true, label));
  }

  private String homes(ApplicationSubmissionContext submission, String... blacklist)
      throws YarnException {
    List<SubClusterId> ids =
        Arrays.stream(blacklist).map(SubClusterId::newInstance).collect(Collectors.toList());
    Set<String> homes = new TreeSet<>();
    for (int draw = 0; draw < 200; draw++) {
      homes.add(router.getHomeSubcluster(submission, ids).getId());
    }
    return String.join(" ", homes);
  }

  static long threadsNamed(String start) {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().startsWith(start))
        .count();
  }
}
