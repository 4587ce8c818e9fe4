package fedq.router;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyException;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all router policies of a process share: the poller and the random numbers. */
final class Routing {
  static final Logger LOG = LoggerFactory.getLogger("fedq.router");

  private static final int POLLS_PER_STORE_CHECK = 12;
  private static final Random RANDOM = new Random();
  private static final Set<String> PARAMS_SEEN = new HashSet<>();
  private static volatile Poller poller;

  private Routing() {}

  /** The first valid params hold. It never throws: the Router would refuse every submission. */
  static synchronized void start(String params, FederationStateStoreFacade store) {
    if (!PARAMS_SEEN.add(params)) {
      return;
    }
    if (poller != null) {
      if (!params.isEmpty()) {
        LOG.warn("A stored policy has other params for fedq. They are ignored until a restart.");
      }
      return;
    }
    try {
      start(Settings.parse(params), store);
    } catch (IllegalArgumentException fault) {
      LOG.error(
          "fedq is not routing, and the choice is uniform. {}: {}",
          YarnConfiguration.FEDERATION_POLICY_MANAGER_PARAMS,
          fault.getMessage());
    }
  }

  private static void start(Settings settings, FederationStateStoreFacade store) {
    settings.seed.ifPresent(RANDOM::setSeed);
    poller = new Poller(settings, System::nanoTime);
    repeat("fedq-weights", poller::poll, settings.poll);
    // On a thread of its own, so that a slow state store never holds up the weights.
    StoreCheck check = new StoreCheck(store);
    repeat(
        "fedq-store",
        () -> check.logChanges(poller.latest()),
        settings.poll.multipliedBy(POLLS_PER_STORE_CHECK));
  }

  static String choose(Request request, List<String> open) throws FederationPolicyException {
    Poller source = poller;
    if (source == null) {
      return new Choice(Weights.NONE, StatedPlacement.NONE, request, open, RANDOM).uniform();
    }
    source.awaitFirstPoll();
    // In this order, since the first poll may end between the two.
    boolean current = source.isCurrent();
    Choice choice = new Choice(source.latest(), source.placement(), request, open, RANDOM);
    return current ? choice.weighted(source.recent()) : choice.uniform();
  }

  private static void repeat(String name, Runnable task, Duration pause) {
    Runnable guarded =
        () -> {
          try {
            task.run();
          } catch (Throwable fault) {
            // The executor would end the repetition without a word.
            LOG.error("{} failed, and will run again", name, fault);
          }
        };
    Executors.newSingleThreadScheduledExecutor(
            work -> {
              Thread thread = new Thread(work, name);
              thread.setDaemon(true);
              return thread;
            })
        .scheduleWithFixedDelay(guarded, 0, pause.toMillis(), TimeUnit.MILLISECONDS);
  }
}
