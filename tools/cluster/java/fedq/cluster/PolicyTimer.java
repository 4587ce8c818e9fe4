package fedq.cluster;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.policies.RouterPolicyFacade;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;

/** Prints the mean seconds of the call by which the Router chooses an application's home. */
public final class PolicyTimer {
  private static final long ROUND_NANOS = 3_000_000_000L;

  private PolicyTimer() {}

  /** Takes the queue. The Router's configuration comes from the class path. */
  public static void main(String[] arguments) throws YarnException {
    var configuration = new YarnConfiguration();
    var store = FederationStateStoreFacade.getInstance(configuration);
    var policy = new RouterPolicyFacade(configuration, store, store.getSubClusterResolver(), null);
    var wish = new Fleet.Application();
    wish.queue = arguments[0];
    wish.size = Map.of("memory-mb", 1024L, "vcores", 1L, "scratch", 1L);
    wish.managed = true;
    var submission = wish.submission(ApplicationId.newInstance(1, 1), "timed");
    double seconds = 0;
    // The first round warms up, and lets the weights arrive.
    for (int round = 0; round < 2; round++) {
      long calls = 0;
      for (long start = System.nanoTime(); System.nanoTime() - start < ROUND_NANOS; calls++) {
        policy.getHomeSubcluster(submission, List.of());
      }
      seconds = ROUND_NANOS / 1e9 / calls;
    }
    System.out.println(seconds);
    System.exit(0);
  }
}
