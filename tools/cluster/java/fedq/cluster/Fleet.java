package fedq.cluster;

import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.util.Records;

/** What should run in a sub-cluster: the contents of its fleet.json. */
final class Fleet extends Json {
  Map<Integer, Node> nodes;
  Map<String, Application> applications;

  /** A silent node sends no heartbeats, so the ResourceManager counts it as lost. */
  static final class Node extends Json {
    Map<String, Long> size;
    String label;
    boolean silent;
    boolean lends;
  }

  /**
   * The first container of a managed application runs its master. With no master's size, it is like
   * the others. With no user, the application is that of whoever runs the process.
   */
  static final class Application extends Json {
    String queue;
    int containers;
    Map<String, Long> size;
    String label = "";
    boolean managed;
    Map<String, Long> master;
    String user = "";
    Set<String> tags = Collections.emptySet();

    ApplicationSubmissionContext submission(ApplicationId id, String name) {
      ApplicationSubmissionContext submission =
          Records.newRecord(ApplicationSubmissionContext.class);
      submission.setApplicationId(id);
      submission.setApplicationName(name);
      submission.setApplicationTags(tags);
      submission.setQueue(queue);
      submission.setUnmanagedAM(!managed);
      submission.setResource(toResource(master == null ? size : master));
      submission.setNodeLabelExpression(labelExpression());
      submission.setAMContainerSpec(Records.newRecord(ContainerLaunchContext.class));
      return submission;
    }

    /** An empty expression would override the queue's default one. */
    String labelExpression() {
      return label.isEmpty() ? null : label;
    }

    UserGroupInformation submitter() throws IOException {
      return user.isEmpty()
          ? UserGroupInformation.getLoginUser()
          : UserGroupInformation.createRemoteUser(user);
    }
  }

  /** Amounts are in the units that the ResourceManager is configured with. */
  static Resource toResource(Map<String, Long> amounts) {
    Resource resource = Resource.newInstance(0, 0);
    amounts.forEach((name, amount) -> Adapter.setAmount(resource, name, amount));
    return resource;
  }
}
