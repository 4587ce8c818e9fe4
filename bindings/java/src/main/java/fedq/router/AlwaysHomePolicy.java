package fedq.router;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.HomeAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;

/**
 * Hadoop's own fails a master's heartbeat while the state store, or a NodeManager's cache of it,
 * does not list the home as running. That is so for a while after each restart of its
 * ResourceManager, which the application would otherwise outlive.
 */
public final class AlwaysHomePolicy extends HomeAMRMProxyPolicy {
  /** Hadoop makes it by reflection. */
  public AlwaysHomePolicy() {}

  @Override
  public Map<SubClusterId, List<ResourceRequest>> splitResourceRequests(
      List<ResourceRequest> asks, Set<SubClusterId> timedOut) {
    return Collections.singletonMap(getPolicyContext().getHomeSubcluster(), new ArrayList<>(asks));
  }
}
