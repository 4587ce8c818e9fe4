package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyInitializationContext;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.FederationAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.policies.dao.WeightedPolicyInfo;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyInitializationException;
import org.apache.hadoop.yarn.server.federation.policies.manager.AbstractPolicyManager;

/**
 * The class to name in {@code yarn.federation.policy-manager}. Routers get fedq's policy from it,
 * and NodeManagers the AMRM policy that the params name, or else one that keeps asks at home.
 */
public final class FedqPolicyManager extends AbstractPolicyManager {
  /** Starts nothing, since NodeManagers call it too. */
  public FedqPolicyManager() {
    routerFederationPolicy = FedqRouterPolicy.class;
    amrmProxyFederationPolicy = AlwaysHomePolicy.class;
  }

  static String paramsOf(FederationPolicyInitializationContext context) {
    ByteBuffer params = context.getSubClusterPolicyConfiguration().getParams();
    return params == null ? "" : UTF_8.decode(params.duplicate()).toString();
  }

  /** A fault in the params must not fail the application whose master is registering. */
  @Override
  public FederationAMRMProxyPolicy getAMRMPolicy(
      FederationPolicyInitializationContext context, FederationAMRMProxyPolicy old)
      throws FederationPolicyInitializationException {
    try {
      return AmrmPolicies.load(Settings.amrm(paramsOf(context)), context);
    } catch (IllegalArgumentException fault) {
      Routing.LOG.error(
          "Asks stay at home. {}: {}",
          YarnConfiguration.FEDERATION_POLICY_MANAGER_PARAMS,
          fault.getMessage());
      return super.getAMRMPolicy(context, old);
    }
  }

  @Override
  public boolean isSupportWeightedPolicyInfo() {
    return false;
  }

  @Override
  public WeightedPolicyInfo getWeightedPolicyInfo() {
    throw new UnsupportedOperationException("The weights come from fedq, and are not stored");
  }

  @Override
  public void setWeightedPolicyInfo(WeightedPolicyInfo ignored) {
    throw new UnsupportedOperationException("The weights come from fedq, and cannot be set");
  }
}
