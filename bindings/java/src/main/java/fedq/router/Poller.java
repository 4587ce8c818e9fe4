package fedq.router;

import static fedq.router.Routing.LOG;

import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Keeps the latest weights. One thread polls; any thread reads. */
final class Poller {
  private enum State {
    STARTING,
    FOLLOWING,
    KEEPING,
    UNIFORM
  }

  private static final long FIRST_POLL_SECONDS = 5;

  private final Settings settings;
  private final LongSupplier nanoClock;
  private final WeightsClient client;
  private final RecentSubmissions recent;
  private final StatedPlacement placement;
  private final CountDownLatch firstPoll = new CountDownLatch(1);
  private final long started;
  private volatile Weights latest = Weights.NONE;
  private volatile long currentUntil;
  private State logged = State.STARTING;
  private int preferred;

  Poller(Settings settings, LongSupplier nanoClock) {
    this.settings = settings;
    this.nanoClock = nanoClock;
    client = new WeightsClient(settings.tokenFile);
    recent = new RecentSubmissions(nanoClock);
    placement = new StatedPlacement(settings.placement);
    started = nanoClock.getAsLong();
    currentUntil = started;
  }

  RecentSubmissions recent() {
    return recent;
  }

  StatedPlacement placement() {
    return placement;
  }

  /** They stay after they have expired, for their rules, resources and labels. */
  Weights latest() {
    return latest;
  }

  boolean isCurrent() {
    return nanoClock.getAsLong() - currentUntil < 0;
  }

  /** Hadoop loads the policy for a first submission, which would otherwise escape its allowed. */
  void awaitFirstPoll() {
    long left = started + TimeUnit.SECONDS.toNanos(FIRST_POLL_SECONDS) - nanoClock.getAsLong();
    try {
      firstPoll.await(left, TimeUnit.NANOSECONDS);
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
    }
  }

  void poll() {
    try {
      placement.readAndLog();
      pollAny();
    } finally {
      firstPoll.countDown();
    }
  }

  /** Stays with an address for as long as it answers, since instances can differ a little. */
  private void pollAny() {
    List<String> faults = new ArrayList<>();
    while (faults.size() < settings.addresses.size()) {
      URI address = settings.addresses.get(preferred);
      try {
        latest = client.fetch(address);
        currentUntil = nanoClock.getAsLong() + settings.keep.toNanos();
        recent.forgetThoseKnownTo(latest);
        if (enter(State.FOLLOWING) || !faults.isEmpty()) {
          LOG.info("Routing by fedq's weights from {}", address);
        }
        return;
      } catch (IOException | RuntimeException fault) {
        faults.add(address + ": " + Text.plain(fault.toString()));
        preferred = (preferred + 1) % settings.addresses.size();
      }
    }
    logOutage(String.join("; ", faults));
  }

  private void logOutage(String causes) {
    if (!isCurrent()) {
      if (enter(State.UNIFORM)) {
        LOG.warn(
            "fedq is unreachable, so the choice is uniform until it answers, within what was known"
                + " of allowed and needs. {}",
            causes);
      }
    } else if (enter(State.KEEPING)) {
      long seconds = settings.keep.getSeconds();
      LOG.warn("fedq is unreachable, so its last weights hold for {} s. {}", seconds, causes);
    }
  }

  private boolean enter(State state) {
    boolean changed = logged != state;
    logged = state;
    return changed;
  }
}
