package fedq.cluster;

import java.io.IOException;
import java.util.Collections;
import org.apache.hadoop.yarn.api.protocolrecords.FailApplicationAttemptRequest;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.NodeLabel;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceUtilization;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.protocolrecords.UnRegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.api.records.OpportunisticContainersStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;
import org.apache.hadoop.yarn.server.resourcemanager.nodelabels.RMNodeLabelsManager;

/** The calls that Hadoop 2.7 lacks or spells differently. */
final class Adapter {
  private Adapter() {}

  static void setAmount(Resource resource, String name, long amount) {
    resource.setResourceValue(name, amount);
  }

  static void addLabel(RMContext context, String label, boolean exclusive) throws IOException {
    RMNodeLabelsManager labels = context.getNodeLabelManager();
    if (!labels.containsNodeLabel(label)) {
      labels.addToCluserNodeLabels(Collections.singleton(NodeLabel.newInstance(label, exclusive)));
    }
  }

  /** The REST API fails to list a node that has never reported these. */
  static void addUtilization(NodeStatus status) {
    status.setNodeUtilization(ResourceUtilization.newInstance(0, 0, 0));
    status.setContainersUtilization(ResourceUtilization.newInstance(0, 0, 0));
    status.setOpportunisticContainersStatus(OpportunisticContainersStatus.newInstance());
  }

  static void unregister(RMContext context, NodeId node) throws IOException, YarnException {
    context
        .getResourceTrackerService()
        .unRegisterNodeManager(UnRegisterNodeManagerRequest.newInstance(node));
  }

  static void fail(RMContext context, ApplicationAttemptId attempt) throws YarnException {
    context
        .getClientRMService()
        .failApplicationAttempt(FailApplicationAttemptRequest.newInstance(attempt));
  }

  static void rejoinElection(RMContext context) {
    context.getLeaderElectorService().rejoinElection();
  }
}
