package fedq.router;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyInitializationContext;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyInitializationContextValidator;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyUtils;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyException;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyInitializationException;
import org.apache.hadoop.yarn.server.federation.policies.router.AbstractRouterPolicy;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterInfo;

/** Draws each application's home by fedq's latest weights. Hadoop makes one of these per user. */
public final class FedqRouterPolicy extends AbstractRouterPolicy {
  /** Hadoop 3.3's Router knows nothing of reservations. */
  static final boolean ROUTES_RESERVATIONS =
      Arrays.stream(AbstractRouterPolicy.class.getDeclaredMethods())
          .anyMatch(method -> method.getName().equals("prefilterSubClusters"));

  /** Hadoop makes it by reflection. */
  public FedqRouterPolicy() {}

  @Override
  public void reinitialize(FederationPolicyInitializationContext context)
      throws FederationPolicyInitializationException {
    FederationPolicyInitializationContextValidator.validate(context, getClass().getName());
    setPolicyContext(context);
    Routing.start(FedqPolicyManager.paramsOf(context), context.getFederationStateStoreFacade());
  }

  @Override
  public SubClusterId getHomeSubcluster(
      ApplicationSubmissionContext submission, List<SubClusterId> blacklist) throws YarnException {
    validate(submission);
    if (submission.getReservationID() != null && ROUTES_RESERVATIONS) {
      // It has one home, whatever the weights are by now.
      Map<SubClusterId, SubClusterInfo> home =
          prefilterSubClusters(submission.getReservationID(), getActiveSubclusters());
      return untried(home.keySet(), blacklist).get(0);
    }
    return choose(Request.of(submission), untried(getActiveSubclusters().keySet(), blacklist));
  }

  /** Places a new reservation. */
  @Override
  protected SubClusterId chooseSubCluster(String queue, Map<SubClusterId, SubClusterInfo> active)
      throws YarnException {
    return choose(Request.ofReservation(queue), active.keySet());
  }

  /** Hadoop's own check has another signature in each release. */
  private static List<SubClusterId> untried(Set<SubClusterId> active, List<SubClusterId> blacklist)
      throws FederationPolicyException {
    List<SubClusterId> open = new ArrayList<>(active);
    if (blacklist != null) {
      open.removeAll(blacklist);
    }
    if (open.isEmpty()) {
      throw new FederationPolicyException(FederationPolicyUtils.NO_ACTIVE_SUBCLUSTER_AVAILABLE);
    }
    return open;
  }

  private static SubClusterId choose(Request request, Iterable<SubClusterId> open)
      throws FederationPolicyException {
    List<String> ids = new ArrayList<>();
    open.forEach(subCluster -> ids.add(subCluster.getId()));
    // The store's order is arbitrary, and a seed should give the same choices each time.
    Collections.sort(ids);
    return SubClusterId.newInstance(Routing.choose(request, ids));
  }
}
