package fedq.cluster;

import java.io.IOException;
import java.util.Collections;
import org.apache.hadoop.yarn.api.records.ApplicationAttemptId;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.resourcemanager.RMContext;

/** The calls that Hadoop 2.7 lacks or spells differently. The commands refuse what it lacks. */
final class Adapter {
  private Adapter() {}

  static void setAmount(Resource resource, String name, long amount) {
    switch (name) {
      case "memory-mb":
        resource.setMemory(Math.toIntExact(amount));
        break;
      case "vcores":
        resource.setVirtualCores(Math.toIntExact(amount));
        break;
      default:
        throw new UnsupportedOperationException("Hadoop 2.7 has no resource " + name);
    }
  }

  static void addLabel(RMContext context, String label, boolean exclusive) throws IOException {
    context.getNodeLabelManager().addToCluserNodeLabels(Collections.singleton(label));
  }

  static void addUtilization(NodeStatus status) {
    // Its nodes report none.
  }

  static void unregister(RMContext context, NodeId node) {
    throw new UnsupportedOperationException("In Hadoop 2.7 a node cannot sign off");
  }

  static void fail(RMContext context, ApplicationAttemptId attempt) throws YarnException {
    throw new YarnException("Hadoop 2.7 has mislaid the master of " + attempt);
  }

  static void rejoinElection(RMContext context) {
    throw new UnsupportedOperationException("Hadoop 2.7 cannot be told to rejoin an election");
  }
}
