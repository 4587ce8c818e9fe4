package fedq.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatResponse;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.MasterKey;
import org.apache.hadoop.yarn.server.api.records.NodeAction;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Speaks a NodeManager's side of the protocol, and runs nothing. */
final class SimulatedNode {
  private final RMContext context;
  private final NodeId id;
  private final Set<ContainerId> running = new HashSet<>();
  private final Set<ContainerId> stopped = new HashSet<>();
  private final MasterKey containerKey;
  private final MasterKey nodeKey;
  private int responseId;

  /** Registers the node. Its number stands where a port would; nothing listens there. */
  SimulatedNode(RMContext context, int number, Fleet.Node node) throws IOException, YarnException {
    this.context = context;
    id = NodeId.newInstance("localhost", number);
    if (!node.label.isEmpty()) {
      Adapter.addLabel(context, node.label, !node.lends);
      context
          .getNodeLabelManager()
          .replaceLabelsOnNode(Collections.singletonMap(id, Collections.singleton(node.label)));
    }
    RegisterNodeManagerRequest request =
        RegisterNodeManagerRequest.newInstance(
            id, 0, Fleet.toResource(node.size), YarnVersionInfo.getVersion(), null, null);
    RegisterNodeManagerResponse response =
        context.getResourceTrackerService().registerNodeManager(request);
    if (response.getNodeAction() != NodeAction.NORMAL) {
      throw new YarnException(response.getDiagnosticsMessage());
    }
    containerKey = response.getContainerTokenMasterKey();
    nodeKey = response.getNMTokenMasterKey();
  }

  /** Only a real NodeManager has a web port. */
  static boolean holds(Container container) {
    return container.getNodeHttpAddress().endsWith(":0");
  }

  void launch(ContainerId container) {
    running.add(container);
  }

  void exit(ContainerId container) {
    if (running.remove(container)) {
      stopped.add(container);
    }
  }

  /** Returns false if the ResourceManager no longer knows the node. */
  boolean heartbeat() throws IOException, YarnException {
    NodeHeartbeatRequest request = Records.newRecord(NodeHeartbeatRequest.class);
    request.setNodeStatus(status());
    request.setLastKnownContainerTokenMasterKey(containerKey);
    request.setLastKnownNMTokenMasterKey(nodeKey);
    NodeHeartbeatResponse response = context.getResourceTrackerService().nodeHeartbeat(request);
    responseId = response.getResponseId();
    stopped.clear();
    stopped.addAll(response.getContainersToCleanup());
    running.removeAll(stopped);
    return response.getNodeAction() == NodeAction.NORMAL;
  }

  void unregister() throws IOException, YarnException {
    Adapter.unregister(context, id);
  }

  private NodeStatus status() {
    List<ContainerStatus> containers = new ArrayList<>();
    for (ContainerId container : running) {
      containers.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", 0));
    }
    for (ContainerId container : stopped) {
      containers.add(ContainerStatus.newInstance(container, ContainerState.COMPLETE, "", 0));
    }
    NodeStatus status = Records.newRecord(NodeStatus.class);
    status.setNodeId(id);
    status.setResponseId(responseId);
    status.setContainersStatuses(containers);
    status.setNodeHealthStatus(NodeHealthStatus.newInstance(true, "", System.currentTimeMillis()));
    Adapter.addUtilization(status);
    return status;
  }
}
