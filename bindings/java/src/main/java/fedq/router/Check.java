package fedq.router;

import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyInitializationContext;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterPolicyConfiguration;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;

/**
 * {@code yarn fedq.router.Check} says whether a Router with this configuration routes by fedq. The
 * policy cannot always say so: Hadoop never loads it while a policy for "*" is stored.
 */
public final class Check {
  final List<String> findings = new ArrayList<>();

  /** These do not fail the check. */
  final Set<String> remarks = new LinkedHashSet<>();

  private final Configuration configuration;

  /** One for each instance that has answered. Each has a config of its own. */
  private final List<Weights> replies = new ArrayList<>();

  private Check(Configuration configuration) {
    this.configuration = configuration;
  }

  /** Prints what is wrong and exits with 1, or else with 0. */
  public static void main(String[] arguments) {
    if (arguments.length > 0) {
      System.err.println("This takes no arguments. It reads the Router's yarn-site.xml.");
      System.exit(2);
    }
    Check check = of(new YarnConfiguration());
    check.findings.forEach(System.out::println);
    check.remarks.forEach(System.out::println);
    if (check.findings.isEmpty()) {
      System.out.println("fedq routes every queue.");
    }
    System.exit(check.findings.isEmpty() ? 0 : 1);
  }

  static Check of(Configuration configuration) {
    Check check = new Check(configuration);
    check.checkManager();
    check.checkService();
    // Hadoop 3.3 cannot be handed a configuration here. All releases then read yarn-site.xml.
    FederationStateStoreFacade store = FederationStateStoreFacade.getInstance();
    check.checkAmrmPolicy(store);
    check.checkStore(new StoreCheck(store));
    return check;
  }

  private void checkStore(StoreCheck store) {
    Set<String> found = new LinkedHashSet<>(store.findings(Weights.NONE));
    for (Weights weights : replies) {
      found.addAll(store.findings(weights));
      remarks.addAll(store.remarks(weights));
    }
    findings.addAll(found);
  }

  private void checkManager() {
    String key = YarnConfiguration.FEDERATION_POLICY_MANAGER;
    String named = configuration.get(key, YarnConfiguration.DEFAULT_FEDERATION_POLICY_MANAGER);
    String ours = FedqPolicyManager.class.getName();
    if (!named.equals(ours)) {
      findings.add(key + " is " + Text.quoted(named) + ", not " + ours);
    }
  }

  private void checkService() {
    String key = YarnConfiguration.FEDERATION_POLICY_MANAGER_PARAMS;
    try {
      Settings settings = Settings.parse(configuration.get(key, ""));
      settings.addresses.forEach(address -> checkInstance(settings, address));
      StatedPlacement placement = new StatedPlacement(settings.placement);
      findings.addAll(placement.read());
      replies.forEach(weights -> remarks.addAll(placement.remarks(weights)));
    } catch (IllegalArgumentException fault) {
      findings.add(key + ": " + fault.getMessage());
    }
  }

  /** Starts it as a NodeManager would. */
  private void checkAmrmPolicy(FederationStateStoreFacade store) {
    String key = YarnConfiguration.FEDERATION_POLICY_MANAGER_PARAMS;
    SubClusterPolicyConfiguration policy =
        SubClusterPolicyConfiguration.newInstance(
            YarnConfiguration.DEFAULT_FEDERATION_POLICY_KEY,
            FedqPolicyManager.class.getName(),
            ByteBuffer.allocate(0));
    try {
      AmrmPolicies.load(
          Settings.amrm(configuration.get(key, "")),
          new FederationPolicyInitializationContext(
              policy, store.getSubClusterResolver(), store, SubClusterId.newInstance("home")));
    } catch (IllegalArgumentException fault) {
      findings.add(key + ": " + fault.getMessage());
    }
  }

  private void checkInstance(Settings settings, URI address) {
    try {
      replies.add(new WeightsClient(settings.tokenFile).fetch(address));
    } catch (IOException fault) {
      findings.add(address + " gives no weights: " + Text.plain(fault.toString()));
    }
  }
}
