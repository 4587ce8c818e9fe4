package fedq.router;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyInitializationContext;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.BroadcastAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.FederationAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.HomeAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.LocalityMulticastAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.RejectAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.policies.dao.WeightedPolicyInfo;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterIdInfo;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterPolicyConfiguration;

/** Makes the policy by which a NodeManager sends a master's asks to the sub-clusters. */
final class AmrmPolicies {
  private AmrmPolicies() {}

  /** Throws an IllegalArgumentException that says why the policy of that name cannot serve. */
  static FederationAMRMProxyPolicy load(String name, FederationPolicyInitializationContext given) {
    try {
      Class<? extends FederationAMRMProxyPolicy> type = classNamed(name);
      boolean takesNoWeights =
          HomeAMRMProxyPolicy.class.isAssignableFrom(type)
              || type == BroadcastAMRMProxyPolicy.class;
      SubClusterPolicyConfiguration configuration =
          SubClusterPolicyConfiguration.newInstance(
              given.getSubClusterPolicyConfiguration().getQueue(),
              type.getCanonicalName(),
              takesNoWeights ? ByteBuffer.allocate(0) : evenWeights(given));
      FederationAMRMProxyPolicy policy = type.getConstructor().newInstance();
      policy.reinitialize(
          new FederationPolicyInitializationContext(
              configuration,
              given.getFederationSubclusterResolver(),
              given.getFederationStateStoreFacade(),
              given.getHomeSubcluster()));
      return policy;
    } catch (ClassNotFoundException | ClassCastException fault) {
      throw refusal(name, "not home, locality, broadcast or the class of an AMRM policy", fault);
    } catch (ReflectiveOperationException | YarnException | RuntimeException | LinkageError fault) {
      throw refusal(name, "which cannot be used: " + Text.plain(fault.toString()), fault);
    }
  }

  private static Class<? extends FederationAMRMProxyPolicy> classNamed(String name)
      throws ClassNotFoundException, YarnException {
    switch (name.toLowerCase(Locale.ROOT)) {
      case "home":
        return AlwaysHomePolicy.class;
      case "locality":
        return LocalityMulticastAMRMProxyPolicy.class;
      case "broadcast":
        return BroadcastAMRMProxyPolicy.class;
      default:
        String hadoops = HomeAMRMProxyPolicy.class.getPackage().getName() + '.' + name;
        Class<?> type = Class.forName(name.contains(".") ? name : hadoops);
        if (type == RejectAMRMProxyPolicy.class) {
          throw new YarnException("it would fail every application");
        }
        return type.asSubclass(FederationAMRMProxyPolicy.class);
    }
  }

  /** Inactive sub-clusters have one too: the policy outlives an outage, and skips them itself. */
  private static ByteBuffer evenWeights(FederationPolicyInitializationContext context)
      throws YarnException {
    Set<SubClusterId> ids =
        new HashSet<>(context.getFederationStateStoreFacade().getSubClusters(false).keySet());
    ids.add(context.getHomeSubcluster());
    Map<SubClusterIdInfo, Float> weights = new HashMap<>();
    ids.forEach(id -> weights.put(new SubClusterIdInfo(id), 1f / ids.size()));
    WeightedPolicyInfo info = new WeightedPolicyInfo();
    info.setRouterPolicyWeights(weights);
    info.setAMRMPolicyWeights(weights);
    info.setHeadroomAlpha(1);
    return info.toByteBuffer();
  }

  private static IllegalArgumentException refusal(String name, String why, Throwable cause) {
    return new IllegalArgumentException("amrm is " + Text.quoted(name) + ", " + why, cause);
  }
}
