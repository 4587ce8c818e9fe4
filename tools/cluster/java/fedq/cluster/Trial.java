package fedq.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.event.AbstractEvent;
import org.apache.hadoop.yarn.event.AsyncDispatcher;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler;

/**
 * A fresh ResourceManager with one load, whose containers end and are asked for again.
 *
 * <p>Time goes in steps, and each heartbeat is handled in full before the next is sent. So the
 * outcome does not depend on the machine's speed.
 */
final class Trial {
  private static final int LONGEST_LIFE_STEPS = 20;
  private static final int SETTLING_STEPS = 60;
  private static final int QUIET_ROUNDS = 2;
  private static final long START_PATIENCE_MILLIS = 120_000;

  /** The contents of a fleet.json. The applications arrive in the file's order. */
  record Load(Map<Integer, Fleet.Node> nodes, Map<String, Fleet.Application> applications) {}

  private record Task(SimulatedApplication application, ContainerId container, int lastStep) {}

  private enum Marker {
    END_OF_QUEUE
  }

  private static final class MarkerEvent extends AbstractEvent<Marker> {
    MarkerEvent() {
      super(Marker.END_OF_QUEUE);
    }
  }

  private final ResourceManager resourceManager =
      new ResourceManager() {
        // With all events in one queue, an empty queue means that the scheduler is done too.
        @Override
        protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
          return event -> getResourceScheduler().handle(event);
        }
      };
  private final Map<Integer, SimulatedNode> nodes = new LinkedHashMap<>();
  private final List<SimulatedApplication> applications = new ArrayList<>();
  private final List<Task> tasks = new ArrayList<>();
  private final Random lives = new Random(0);
  private final Semaphore drained = new Semaphore(0);
  private final RMContext context;
  private final AsyncDispatcher events;
  private int step;

  /** Each application takes all that it can get before the next arrives. */
  Trial(Load load) throws IOException, YarnException, InterruptedException {
    resourceManager.init(new YarnConfiguration());
    context = resourceManager.getRMContext();
    events = (AsyncDispatcher) context.getDispatcher();
    EventHandler<MarkerEvent> atMarker = this::passMarker;
    events.register(Marker.class, atMarker);
    resourceManager.start();
    for (var node : load.nodes().entrySet()) {
      nodes.put(node.getKey(), new SimulatedNode(context, node.getKey(), node.getValue()));
    }
    drain();
    for (var application : load.applications().entrySet()) {
      submit(application.getKey(), application.getValue());
      fill();
    }
  }

  /** Lets several generations of containers end, so that it no longer matters who came first. */
  void settle() throws IOException, YarnException, InterruptedException {
    for (int left = SETTLING_STEPS; left > 0; left--) {
      endTasksUpTo(step++);
      fill();
    }
  }

  /** Ends every container. The nodes keep silent, so the whole load stays pending. */
  void empty() throws IOException, YarnException, InterruptedException {
    endTasksUpTo(Integer.MAX_VALUE);
  }

  /** Sends the nodes' heartbeats until nothing more is granted or reserved. */
  void fill() throws IOException, YarnException, InterruptedException {
    int quietRounds = 0;
    while (quietRounds < QUIET_ROUNDS) {
      List<Long> before = progress();
      for (var node : nodes.entrySet()) {
        if (!node.getValue().heartbeat()) {
          throw new YarnException("node " + node.getKey() + " was given up");
        }
        drain();
      }
      quietRounds = progress().equals(before) ? quietRounds + 1 : 0;
    }
    hearApplications();
  }

  /** Each application's containers, counted in the scheduler itself and not in a reply. */
  Map<String, Integer> containers() {
    Map<String, Integer> counts = new TreeMap<>();
    for (RMApp application : context.getRMApps().values()) {
      var attempt = application.getCurrentAppAttempt().getAppAttemptId();
      var report = context.getScheduler().getSchedulerAppInfo(attempt);
      counts.put(application.getName(), report.getLiveContainers().size());
    }
    return counts;
  }

  /** Also clears the metrics, which are static and would pass into the next trial. */
  void stop() {
    resourceManager.stop();
    QueueMetrics.clearQueueMetrics();
    ClusterMetrics.destroy();
  }

  private void submit(String name, Fleet.Application wish)
      throws IOException, YarnException, InterruptedException {
    var application = SimulatedApplication.submit(context, name, wish);
    applications.add(application);
    long deadline = System.currentTimeMillis() + START_PATIENCE_MILLIS;
    while (!application.isRunning()) {
      if (System.currentTimeMillis() > deadline) {
        throw new YarnException(name + " has not started");
      }
      drain();
      if (!application.heartbeat(container -> launch(application, container))) {
        // The state store has a thread of its own.
        Thread.sleep(1);
      }
    }
    hearApplications();
  }

  private void endTasksUpTo(int lastStep) throws IOException, YarnException, InterruptedException {
    for (Task task : tasks) {
      if (task.lastStep() <= lastStep) {
        task.application().renew(task.container());
      }
    }
    tasks.removeIf(task -> task.lastStep() <= lastStep);
    hearApplications();
  }

  private void hearApplications() throws IOException, YarnException, InterruptedException {
    for (SimulatedApplication application : applications) {
      application.heartbeat(container -> launch(application, container));
    }
    drain();
    // The Fair Scheduler would get to this within half a second.
    if (context.getScheduler() instanceof FairScheduler fair) {
      fair.update();
    }
  }

  private List<Long> progress() {
    QueueMetrics root = context.getScheduler().getRootQueueMetrics();
    return List.of(root.getAllocatedMB(), root.getReservedMB());
  }

  private void launch(SimulatedApplication application, Container container) {
    nodes.get(container.getNodeId().getPort()).launch(container.getId());
    tasks.add(new Task(application, container.getId(), step + lives.nextInt(LONGEST_LIFE_STEPS)));
  }

  private void drain() throws InterruptedException {
    events.getEventHandler().handle(new MarkerEvent());
    drained.acquire();
  }

  private void passMarker(MarkerEvent marker) {
    if (events.getEventQueueSize() == 0) {
      drained.release();
    } else {
      events.getEventHandler().handle(marker);
    }
  }
}
