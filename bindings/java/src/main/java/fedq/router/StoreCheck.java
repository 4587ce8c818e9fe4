package fedq.router;

import static fedq.router.Routing.LOG;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterPolicyConfiguration;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;

/** Finds what in the federation's state store keeps fedq from routing. */
final class StoreCheck {
  private final FederationStateStoreFacade store;
  private List<String> logged = Collections.emptyList();

  StoreCheck(FederationStateStoreFacade store) {
    this.store = store;
  }

  List<String> findings(Weights weights) {
    List<String> findings = new ArrayList<>();
    try {
      findOverrides(findings);
      findUnseenSubClusters(weights, findings);
      findings.addAll(new IdCheck(store).swaps(weights));
    } catch (YarnException fault) {
      findings.add("The state store cannot be checked: " + Text.plain(fault.toString()));
    }
    return findings;
  }

  /** What keeps fedq from nothing, but may be a mistake. */
  List<String> remarks(Weights weights) {
    try {
      List<String> unknown = new IdCheck(store).unknown(weights);
      if (!unknown.isEmpty()) {
        return Collections.singletonList(
            "The Router does not know fedq's " + Text.listed(unknown)
                + ", and sends nothing there.");
      }
    } catch (YarnException fault) {
      LOG.debug("The findings have this fault too.", fault);
    }
    return Collections.emptyList();
  }

  void logChanges(Weights weights) {
    List<String> findings = findings(weights);
    findings.stream().filter(finding -> !logged.contains(finding)).forEach(LOG::warn);
    if (findings.isEmpty() && !logged.isEmpty()) {
      LOG.info("Nothing in the state store keeps fedq from routing any more.");
    }
    logged = findings;
  }

  private void findOverrides(List<String> findings) throws YarnException {
    List<String> queues =
        store.getPoliciesConfigurations().values().stream()
            .filter(policy -> !FedqPolicyManager.class.getName().equals(policy.getType()))
            .map(SubClusterPolicyConfiguration::getQueue)
            .collect(Collectors.toCollection(ArrayList::new));
    String remedy = " Remove it with yarn routeradmin -policy -d --queue ";
    if (queues.remove(YarnConfiguration.DEFAULT_FEDERATION_POLICY_KEY)) {
      // Hadoop goes on using the last such policy that it has seen.
      findings.add(
          "A stored policy for \"*\" overrides fedq for every queue." + remedy
              + "'*', and then restart every Router.");
    }
    if (!queues.isEmpty()) {
      findings.add(
          "A stored policy overrides fedq for " + Text.listed(queues) + "." + remedy + "NAME");
    }
  }

  private void findUnseenSubClusters(Weights weights, List<String> findings) throws YarnException {
    Set<String> seen = weights.subClusters();
    List<String> unseen =
        store.getSubClusters(true).keySet().stream()
            .map(SubClusterId::getId)
            .filter(id -> !seen.contains(id))
            .collect(Collectors.toList());
    if (weights != Weights.NONE && !unseen.isEmpty()) {
      findings.add(
          "fedq has no weights for the active " + Text.listed(unseen) + ". It has them for "
              + Text.listed(seen) + ". It must reach each sub-cluster, and call it by its "
              + YarnConfiguration.RM_CLUSTER_ID
              + ". Its /v1/subclusters says why one is down, as it is if its id is swapped.");
    }
  }
}
