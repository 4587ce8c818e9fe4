package fedq.cluster;

import java.lang.reflect.Proxy;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.protocolrecords.StopContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEventType;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttempt;
import org.apache.hadoop.yarn.util.Records;

/** Hadoop's launcher of application masters, for which a simulated node agrees to everything. */
final class SimulatedLauncher extends ApplicationMasterLauncher {
  private static final ContainerManagementProtocol AGREEING_NODE =
      (ContainerManagementProtocol)
          Proxy.newProxyInstance(
              SimulatedLauncher.class.getClassLoader(),
              new Class<?>[] {ContainerManagementProtocol.class},
              (proxy, method, arguments) -> answer(method.getName()));

  SimulatedLauncher(RMContext context) {
    super(context);
  }

  @Override
  protected Runnable createRunnableLauncher(RMAppAttempt attempt, AMLauncherEventType event) {
    return new AMLauncher(context, attempt, event, getConfig()) {
      @Override
      protected ContainerManagementProtocol getContainerMgrProxy(ContainerId container) {
        boolean simulated = SimulatedNode.holds(attempt.getMasterContainer());
        return simulated ? AGREEING_NODE : super.getContainerMgrProxy(container);
      }
    };
  }

  private static Object answer(String call) {
    switch (call) {
      case "startContainers":
        return Records.newRecord(StartContainersResponse.class);
      case "stopContainers":
        return Records.newRecord(StopContainersResponse.class);
      default:
        throw new UnsupportedOperationException(call);
    }
  }
}
