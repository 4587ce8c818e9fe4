package fedq.router;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * Counts what this Router sends to queues near their application limit. A burst would otherwise
 * overrun the limit before fedq hears of it, and the Router does not retry such a rejection.
 */
final class RecentSubmissions {
  /** Covers a ResourceManager's cache of metrics, and the age that an unchanged reply hides. */
  private static final long LAG_SECONDS = 60;

  private final LongSupplier nanoClock;

  /** By queue and sub-cluster, oldest first. */
  private final Map<List<String>, Deque<Long>> times = new HashMap<>();

  RecentSubmissions(LongSupplier nanoClock) {
    this.nanoClock = nanoClock;
  }

  /** Draws among the candidates with room left, or else the least overrun. All have a weight. */
  String draw(Function<String, Route> routes, List<String> candidates, Random random) {
    if (candidates.stream().noneMatch(id -> routes.apply(id).room.containsKey(id))) {
      return drawByWeight(routes, candidates, random);
    }
    synchronized (this) {
      ToLongFunction<String> left = id -> roomLeft(routes.apply(id), id);
      long enough = Math.min(1, candidates.stream().mapToLong(left).max().orElse(1));
      List<String> roomy =
          candidates.stream()
              .filter(id -> left.applyAsLong(id) >= enough)
              .collect(Collectors.toList());
      String home = drawByWeight(routes, roomy, random);
      Route route = routes.apply(home);
      if (route.room.containsKey(home)) {
        times
            .computeIfAbsent(Arrays.asList(route.queue, home), cell -> new ArrayDeque<>())
            .add(nanoClock.getAsLong());
      }
      return home;
    }
  }

  private static String drawByWeight(
      Function<String, Route> routes, List<String> candidates, Random random) {
    double[] offered =
        candidates.stream().mapToDouble(id -> routes.apply(id).shares.weightOf(id)).toArray();
    double left = random.nextDouble() * Arrays.stream(offered).sum();
    int index = 0;
    while (index < offered.length - 1 && left >= offered[index]) {
      left -= offered[index++];
    }
    return candidates.get(index);
  }

  /** Takes a reply that has just come or been confirmed. */
  synchronized void forgetThoseKnownTo(Weights weights) {
    long lag = TimeUnit.SECONDS.toNanos(LAG_SECONDS + (int) weights.dataAgeSeconds);
    long now = nanoClock.getAsLong();
    times.values().forEach(sent -> sent.removeIf(time -> now - time > lag));
    times.values().removeIf(Deque::isEmpty);
  }

  private long roomLeft(Route route, String id) {
    Deque<Long> sent = times.get(Arrays.asList(route.queue, id));
    return route.room.getOrDefault(id, Long.MAX_VALUE) - (sent == null ? 0 : sent.size());
  }
}
