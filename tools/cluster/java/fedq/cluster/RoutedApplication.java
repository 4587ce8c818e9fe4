package fedq.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;

/**
 * Plays the master of an application that came through the Router. Each container but the master's
 * works for a set time. The final diagnostics list how many milliseconds each one waited.
 */
final class RoutedApplication {
  private final RMApp record;
  private final SimulatedApplication application;
  private final long workMillis;
  private final Map<ContainerId, Long> grantTimes = new HashMap<>();
  private final List<Long> waits = new ArrayList<>();

  RoutedApplication(RMContext context, RMApp record) {
    this.record = record;
    Order order = Order.of(record.getApplicationSubmissionContext());
    workMillis = 1000L * order.seconds;
    application = new SimulatedApplication(context, record.getApplicationId(), order.application);
  }

  static boolean isAlive(RMApp record) {
    return Order.APPLICATION_TYPE.equals(record.getApplicationType())
        && !SimulatedApplication.hasEnded(record);
  }

  void heartbeat(Consumer<Container> launch, Consumer<Container> exit)
      throws IOException, YarnException, InterruptedException {
    long now = System.currentTimeMillis();
    for (Map.Entry<ContainerId, Long> grant : new HashMap<>(grantTimes).entrySet()) {
      if (now >= grant.getValue() + workMillis) {
        grantTimes.remove(grant.getKey());
        if (application.complete(grant.getKey())) {
          waits.add(grant.getValue() - record.getSubmitTime());
        }
      }
    }
    application.heartbeat(launch.andThen(container -> grantTimes.put(container.getId(), now)));
    application.finishIfDone(waits.toString(), exit);
  }

  void kill() throws YarnException {
    application.kill();
  }
}
