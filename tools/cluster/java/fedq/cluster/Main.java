package fedq.cluster;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.ha.HAServiceProtocol.RequestSource;
import org.apache.hadoop.ha.HAServiceProtocol.StateChangeRequestInfo;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.RefreshQueuesRequest;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.slf4j.LoggerFactory;

/**
 * Runs one ResourceManager and, while it is active, the fleet that a file describes.
 *
 * <p>It reports in status.json in its working folder. A file named step-down there makes it step
 * down. One named refresh-queues makes it do that, and is removed once the file refusal has the
 * reason why it failed, or is empty.
 */
public final class Main {
  private static final long TICK_MILLIS = 100;
  private static final int TICKS_PER_IDLE_HEARTBEAT = 10;
  private static final int BUSY_TICKS_AFTER_CHANGE = 10;

  private static final class Status extends Json {
    final boolean active;
    final Map<String, String> applications;

    Status(boolean active, Map<String, String> applications) {
      this.active = active;
      this.applications = applications;
    }
  }

  private final ResourceManager resourceManager =
      new ResourceManager() {
        @Override
        protected ApplicationMasterLauncher createAMLauncher() {
          return new SimulatedLauncher(getRMContext());
        }
      };
  private Simulation simulation;
  private Object scheduler;
  private Fleet fleet;
  private Status reported;
  private int quietTicks;

  private Main() {}

  /** Takes the path of fleet.json. Hadoop's configuration comes from the class path. */
  public static void main(String[] arguments) {
    try {
      new Main().run(Paths.get(arguments[0]));
    } catch (Throwable failure) {
      // Hadoop's threads would keep a broken process alive.
      LoggerFactory.getLogger(Main.class).error("The ResourceManager cannot go on", failure);
      Runtime.getRuntime().halt(1);
    }
  }

  private void run(Path fleetFile) throws IOException, YarnException, InterruptedException {
    resourceManager.init(new YarnConfiguration());
    resourceManager.start();
    while (true) {
      if (Files.deleteIfExists(Paths.get("step-down"))) {
        stepDown();
      }
      Path request = Paths.get("refresh-queues");
      if (Files.exists(request)) {
        Files.write(Paths.get("refusal"), refreshQueues().getBytes(StandardCharsets.UTF_8));
        Files.delete(request);
      }
      Fleet wanted = Json.MAPPER.readValue(fleetFile.toFile(), Fleet.class);
      Status status;
      // Changes between active and standby hold this lock.
      synchronized (resourceManager.getRMContext().getRMAdminService()) {
        status = tick(wanted);
      }
      report(status);
      Thread.sleep(TICK_MILLIS);
    }
  }

  private Status tick(Fleet wanted) throws IOException, YarnException, InterruptedException {
    RMContext context = resourceManager.getRMContext();
    if (context.getHAServiceState() != HAServiceState.ACTIVE) {
      return new Status(false, Collections.emptyMap());
    }
    // Each term has a new scheduler, which knows no nodes and no applications.
    if (scheduler != context.getScheduler()) {
      scheduler = context.getScheduler();
      simulation = new Simulation(context);
      fleet = null;
    }
    quietTicks = wanted.equals(fleet) ? quietTicks + 1 : 0;
    fleet = wanted;
    boolean due =
        quietTicks < BUSY_TICKS_AFTER_CHANGE || quietTicks % TICKS_PER_IDLE_HEARTBEAT == 0;
    if (due && simulation.step(fleet)) {
      quietTicks = 0;
    }
    return new Status(true, simulation.states());
  }

  private void stepDown() throws IOException {
    RMContext context = resourceManager.getRMContext();
    context
        .getRMAdminService()
        .transitionToStandby(new StateChangeRequestInfo(RequestSource.REQUEST_BY_USER_FORCED));
    Adapter.rejoinElection(context);
  }

  /** Does what {@code yarn rmadmin -refreshQueues} does, and returns the reason if that fails. */
  private String refreshQueues() {
    try {
      resourceManager
          .getRMContext()
          .getRMAdminService()
          .refreshQueues(RefreshQueuesRequest.newInstance());
      return "";
    } catch (IOException | YarnException | RuntimeException refusal) {
      return refusal.toString();
    }
  }

  private void report(Status status) throws IOException {
    if (!status.equals(reported)) {
      Path draft = Paths.get("status.json.new");
      Json.MAPPER.writeValue(draft.toFile(), status);
      Files.move(draft, Paths.get("status.json"), StandardCopyOption.ATOMIC_MOVE);
      reported = status;
    }
  }
}
