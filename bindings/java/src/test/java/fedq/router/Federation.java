package fedq.router;

import java.nio.ByteBuffer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.policies.RouterPolicyFacade;
import org.apache.hadoop.yarn.server.federation.store.FederationStateStore;
import org.apache.hadoop.yarn.server.federation.store.impl.MemoryFederationStateStore;
import org.apache.hadoop.yarn.server.federation.store.records.SetSubClusterPolicyConfigurationRequest;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterInfo;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterPolicyConfiguration;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterRegisterRequest;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterState;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/** Hadoop's own facades on its in-memory state store, with three active sub-clusters. */
final class Federation {
  final Configuration configuration = new YarnConfiguration();
  final FederationStateStoreFacade facade;
  private final FederationStateStore store = new MemoryFederationStateStore();

  Federation(String params) throws YarnException {
    configuration.set("yarn.resource-types", "yarn.io/gpu");
    ResourceUtils.resetResourceTypes(configuration);
    configuration.set("yarn.federation.policy-manager", "fedq.router.FedqPolicyManager");
    configuration.set("yarn.federation.policy-manager-params", params);
    configuration.setInt("yarn.federation.cache-ttl.secs", 0);
    store.init(configuration);
    facade = FederationStateStoreFacade.getInstance();
    facade.reinitialize(store, configuration);
    for (String id : new String[] {"east", "south", "west"}) {
      register(id, SubClusterState.SC_RUNNING);
    }
  }

  static ApplicationSubmissionContext submission(String queue) {
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setQueue(queue);
    return submission;
  }

  void register(String id, SubClusterState state) throws YarnException {
    register(id, state, 1);
  }

  void register(String id, SubClusterState state, long started) throws YarnException {
    String at = "127.0.0.1:1";
    SubClusterInfo info =
        SubClusterInfo.newInstance(
            SubClusterId.newInstance(id), at, at, at, at, state, started, "");
    store.registerSubCluster(SubClusterRegisterRequest.newInstance(info));
  }

  void storePolicy(String queue, Class<?> manager) throws YarnException {
    store.setPolicyConfiguration(
        SetSubClusterPolicyConfigurationRequest.newInstance(
            SubClusterPolicyConfiguration.newInstance(
                queue, manager.getName(), ByteBuffer.allocate(0))));
  }

  /** The Router makes one for each user. */
  RouterPolicyFacade router() throws YarnException {
    return new RouterPolicyFacade(configuration, facade, facade.getSubClusterResolver(), null);
  }
}
