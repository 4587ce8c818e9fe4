package fedq.cluster;

import java.io.IOException;
import java.lang.reflect.UndeclaredThrowableException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateRequest;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.PreemptionContainer;
import org.apache.hadoop.yarn.api.records.PreemptionMessage;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.resourcemanager.ClientRMService;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMApp;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.RMAppState;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;
import org.apache.hadoop.yarn.server.resourcemanager.rmcontainer.RMContainerState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.SchedulerAppReport;

/** Asks for its containers, holds them, gives up those that are preempted and asks again. */
final class SimulatedApplication {
  private static final Set<RMAppAttemptState> ALIVE =
      EnumSet.of(RMAppAttemptState.LAUNCHED, RMAppAttemptState.RUNNING);
  private static final Set<RMAppState> ENDED =
      EnumSet.of(
          RMAppState.FINAL_SAVING,
          RMAppState.FINISHING,
          RMAppState.FINISHED,
          RMAppState.FAILED,
          RMAppState.KILLING,
          RMAppState.KILLED);

  private final RMContext context;
  private final ApplicationId id;
  private final Fleet.Application wish;
  private final TreeSet<ContainerId> held = new TreeSet<>();
  private final List<ContainerId> toRelease = new ArrayList<>();
  private RMAppAttempt registered;
  private UserGroupInformation master;
  private int responseId;
  private int completed;
  private boolean mustAsk;
  private boolean running;

  /** Takes charge of an application that has been submitted. */
  SimulatedApplication(RMContext context, ApplicationId id, Fleet.Application wish) {
    this.context = context;
    this.id = id;
    this.wish = wish;
  }

  static SimulatedApplication submit(RMContext context, String name, Fleet.Application wish)
      throws IOException, YarnException, InterruptedException {
    ClientRMService clients = context.getClientRMService();
    ApplicationId id =
        clients.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    SubmitApplicationRequest request =
        SubmitApplicationRequest.newInstance(wish.submission(id, name));
    PrivilegedExceptionAction<?> call = () -> clients.submitApplication(request);
    wish.submitter().doAs(call);
    return new SimulatedApplication(context, id, wish);
  }

  static boolean hasEnded(RMApp application) {
    return ENDED.contains(application.getState());
  }

  Fleet.Application wish() {
    return wish;
  }

  /** Whether the ResourceManager has accepted its request for containers. */
  boolean isRunning() {
    return running;
  }

  /** Returns whether anything changed. Throws if the ResourceManager refuses the application. */
  boolean heartbeat(Consumer<Container> launch)
      throws IOException, YarnException, InterruptedException {
    RMApp application = context.getRMApps().get(id);
    if (hasEnded(application)) {
      throw new YarnException(application.getDiagnostics().toString());
    }
    RMAppAttempt attempt = application.getCurrentAppAttempt();
    if (attempt == null) {
      return false;
    }
    if (hasMislaidItsMaster(attempt)) {
      Adapter.fail(context, attempt.getAppAttemptId());
      return true;
    }
    try {
      if (attempt != registered && attempt.getAppAttemptState() == RMAppAttemptState.LAUNCHED) {
        register(attempt, launch);
        return true;
      }
      return attempt.getAppAttemptState() == RMAppAttemptState.RUNNING && allocate(launch);
    } catch (UndeclaredThrowableException failure) {
      if (ALIVE.contains(attempt.getAppAttemptState())) {
        throw failure;
      }
      // The master was preempted or lost during the call, and the next attempt takes over.
      return true;
    }
  }

  /** Gives up a container whose work is done. Returns false if it no longer holds it. */
  boolean complete(ContainerId container) {
    boolean wasHeld = release(container);
    completed += wasHeld ? 1 : 0;
    return wasHeld;
  }

  /** Gives up a container, and asks for another at the next heartbeat. */
  void renew(ContainerId container) {
    mustAsk |= release(container);
  }

  /** With no work left, the master signs off and its container exits. */
  void finishIfDone(String diagnostics, Consumer<Container> exit)
      throws IOException, InterruptedException {
    if (!running || workers() > 0 || registered.getAppAttemptState() != RMAppAttemptState.RUNNING) {
      return;
    }
    FinishApplicationMasterRequest request =
        FinishApplicationMasterRequest.newInstance(
            FinalApplicationStatus.SUCCEEDED, diagnostics, "");
    asMaster(() -> context.getApplicationMasterService().finishApplicationMaster(request));
    exit.accept(registered.getMasterContainer());
  }

  void kill() throws YarnException {
    context.getClientRMService().forceKillApplication(KillApplicationRequest.newInstance(id));
  }

  /**
   * Hadoop drops a master's container that is granted during the very call which asks for it, and
   * then waits ten minutes for it.
   */
  private boolean hasMislaidItsMaster(RMAppAttempt attempt) {
    if (attempt.getAppAttemptState() != RMAppAttemptState.SCHEDULED) {
      return false;
    }
    SchedulerAppReport report =
        context.getScheduler().getSchedulerAppInfo(attempt.getAppAttemptId());
    // A healthy attempt acquires the container and leaves this state in one step, under its lock.
    return report != null
        && report.getLiveContainers().stream()
            .anyMatch(container -> container.getState() == RMContainerState.ACQUIRED)
        && attempt.getAppAttemptState() == RMAppAttemptState.SCHEDULED;
  }

  private void register(RMAppAttempt attempt, Consumer<Container> launch)
      throws IOException, InterruptedException {
    master = UserGroupInformation.createRemoteUser(attempt.getAppAttemptId().toString());
    master.addTokenIdentifier(attempt.getAMRMToken().decodeIdentifier());
    RegisterApplicationMasterRequest request =
        RegisterApplicationMasterRequest.newInstance("localhost", 0, "");
    asMaster(() -> context.getApplicationMasterService().registerApplicationMaster(request));
    if (wish.managed) {
      launch.accept(attempt.getMasterContainer());
    }
    registered = attempt;
    responseId = 0;
    held.clear();
    toRelease.clear();
    mustAsk = true;
  }

  private boolean allocate(Consumer<Container> launch) throws IOException, InterruptedException {
    // An ask replaces the last one, so collect what was granted before saying what is missing.
    boolean changed = exchange(Collections.emptyList(), launch);
    if (mustAsk) {
      mustAsk = false;
      ResourceRequest missing =
          ResourceRequest.newInstance(
              Priority.newInstance(1),
              ResourceRequest.ANY,
              Fleet.toResource(wish.size),
              workers() - held.size(),
              true,
              wish.labelExpression());
      exchange(Collections.singletonList(missing), launch);
      running = true;
      return true;
    }
    return changed;
  }

  private boolean exchange(List<ResourceRequest> asks, Consumer<Container> launch)
      throws IOException, InterruptedException {
    AllocateRequest request =
        AllocateRequest.newInstance(responseId, 0, asks, new ArrayList<>(toRelease), null);
    AllocateResponse response =
        asMaster(() -> context.getApplicationMasterService().allocate(request));
    responseId = response.getResponseId();
    toRelease.clear();

    boolean changed = false;
    for (Container container : response.getAllocatedContainers()) {
      launch.accept(container);
      changed |= held.add(container.getId());
    }
    for (ContainerStatus status : response.getCompletedContainersStatuses()) {
      changed |= held.remove(status.getContainerId());
    }
    PreemptionMessage preemption = response.getPreemptionMessage();
    if (preemption != null && preemption.getContract() != null) {
      for (PreemptionContainer container : preemption.getContract().getContainers()) {
        changed |= release(container.getId());
      }
    }
    while (held.size() > workers()) {
      release(held.last());
    }
    mustAsk |= changed;
    return changed;
  }

  private boolean release(ContainerId container) {
    return held.remove(container) && toRelease.add(container);
  }

  private int workers() {
    return wish.containers - (wish.managed ? 1 : 0) - completed;
  }

  private <T> T asMaster(PrivilegedExceptionAction<T> call)
      throws IOException, InterruptedException {
    return master.doAs(call);
  }
}
