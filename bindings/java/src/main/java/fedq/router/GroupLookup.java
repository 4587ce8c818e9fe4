package fedq.router;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.security.UserGroupInformation;

/** Asks for a user's groups on other threads, since a directory can be slow or down. */
final class GroupLookup {
  /** Hadoop caches what it finds, so a lookup that was given up still serves the next one. */
  static final GroupLookup HADOOP =
      new GroupLookup(
          user -> Arrays.asList(UserGroupInformation.createRemoteUser(user).getGroupNames()),
          Duration.ofMillis(500));

  private static final int MOST_THREADS = 16;

  private final Function<String, List<String>> directory;
  private final Duration patience;

  /** The users whose lookup was given up and still runs. Nobody waits for them meanwhile. */
  private final Set<String> overdue = ConcurrentHashMap.newKeySet();

  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MOST_THREADS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          new BasicThreadFactory.Builder().namingPattern("fedq-groups").daemon(true).build());

  GroupLookup(Function<String, List<String>> directory, Duration patience) {
    this.directory = directory;
    this.patience = patience;
  }

  /** A user without groups counts as unknown: the ResourceManager's machine may know better. */
  Optional<List<String>> groupsOf(String user) {
    if (overdue.contains(user)) {
      return Optional.empty();
    }
    CompletableFuture<List<String>> lookup;
    try {
      lookup = CompletableFuture.supplyAsync(() -> directory.apply(user), threads);
    } catch (RejectedExecutionException allBusy) {
      return Optional.empty();
    }
    try {
      List<String> groups = lookup.get(patience.toNanos(), TimeUnit.NANOSECONDS);
      return groups.isEmpty() ? Optional.empty() : Optional.of(groups);
    } catch (TimeoutException slow) {
      overdue.add(user);
      lookup.whenComplete((groups, fault) -> overdue.remove(user));
    } catch (ExecutionException fault) {
      Routing.LOG.debug("The groups of a user cannot be looked up", fault);
    } catch (InterruptedException stop) {
      Thread.currentThread().interrupt();
    }
    return Optional.empty();
  }
}
