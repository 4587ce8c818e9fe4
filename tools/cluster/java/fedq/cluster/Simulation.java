package fedq.cluster;

import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.slf4j.LoggerFactory;

/** Keeps a fleet running for one term of an active ResourceManager. */
final class Simulation {
  private final RMContext context;
  private final Map<Integer, SimulatedNode> nodes = new HashMap<>();
  private final Map<String, SimulatedApplication> applications = new HashMap<>();
  private final Map<ApplicationId, RoutedApplication> routed = new HashMap<>();
  private final Map<String, String> refusals = new HashMap<>();

  Simulation(RMContext context) {
    this.context = context;
  }

  /** Sends one round of heartbeats, and returns whether anything changed. */
  boolean step(Fleet fleet) throws IOException, YarnException, InterruptedException {
    // Requests are checked against the largest node, so the scheduler must hear of nodes first.
    return stepNodes(fleet.nodes) || (stepApplications(fleet.applications) | stepRouted());
  }

  /** Each application's state: "submitted", "running", or why it was refused. */
  Map<String, String> states() {
    Map<String, String> states = new HashMap<>(refusals);
    applications.forEach(
        (name, one) -> states.put(name, one.isRunning() ? "running" : "submitted"));
    return states;
  }

  private boolean stepNodes(Map<Integer, Fleet.Node> wanted) throws IOException, YarnException {
    boolean changed = false;
    for (int number : new ArrayList<>(nodes.keySet())) {
      if (!wanted.containsKey(number)) {
        nodes.remove(number).unregister();
        changed = true;
      } else if (wanted.get(number).silent || !nodes.get(number).heartbeat()) {
        nodes.remove(number);
      }
    }
    for (Map.Entry<Integer, Fleet.Node> node : wanted.entrySet()) {
      if (!node.getValue().silent && !nodes.containsKey(node.getKey())) {
        nodes.put(node.getKey(), new SimulatedNode(context, node.getKey(), node.getValue()));
        changed = true;
      }
    }
    return changed || context.getScheduler().getNumClusterNodes() < nodes.size();
  }

  private boolean stepApplications(Map<String, Fleet.Application> wanted)
      throws YarnException, InterruptedException {
    boolean changed = false;
    refusals.keySet().retainAll(wanted.keySet());
    for (String name : new ArrayList<>(applications.keySet())) {
      if (!applications.get(name).wish().equals(wanted.get(name))) {
        applications.remove(name).kill();
        changed = true;
      }
    }
    for (Map.Entry<String, Fleet.Application> entry : wanted.entrySet()) {
      if (!refusals.containsKey(entry.getKey())) {
        changed |= stepApplication(entry.getKey(), entry.getValue());
      }
    }
    return changed;
  }

  private boolean stepApplication(String name, Fleet.Application wish)
      throws YarnException, InterruptedException {
    try {
      if (!applications.containsKey(name)) {
        applications.put(name, SimulatedApplication.submit(context, name, wish));
        return true;
      }
      return applications.get(name).heartbeat(this::launch);
    } catch (IOException | YarnException | UndeclaredThrowableException refusal) {
      Throwable cause = refusal.getCause() == null ? refusal : refusal.getCause();
      refusals.put(name, cause.toString());
      SimulatedApplication refused = applications.remove(name);
      if (refused != null) {
        refused.kill();
      }
      return true;
    }
  }

  private boolean stepRouted() throws YarnException, InterruptedException {
    for (RMApp record : context.getRMApps().values()) {
      ApplicationId id = record.getApplicationId();
      if (!RoutedApplication.isAlive(record)) {
        routed.remove(id);
        continue;
      }
      RoutedApplication application =
          routed.computeIfAbsent(id, key -> new RoutedApplication(context, record));
      try {
        application.heartbeat(this::launch, this::exit);
      } catch (IOException | YarnException | UndeclaredThrowableException refusal) {
        LoggerFactory.getLogger(Simulation.class).warn("{} cannot go on", id, refusal);
        application.kill();
      }
    }
    return !routed.isEmpty();
  }

  private void launch(Container container) {
    nodeOf(container).ifPresent(node -> node.launch(container.getId()));
  }

  private void exit(Container container) {
    nodeOf(container).ifPresent(node -> node.exit(container.getId()));
  }

  private Optional<SimulatedNode> nodeOf(Container container) {
    return Optional.ofNullable(nodes.get(container.getNodeId().getPort()));
  }
}
