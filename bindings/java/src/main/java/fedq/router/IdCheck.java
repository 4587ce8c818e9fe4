package fedq.router;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;

/** Holds fedq's names for the sub-clusters against those in the state store. */
final class IdCheck {
  /** By sub-cluster, active or not. A ResourceManager registers with the id that it tells fedq. */
  private final Map<String, Long> resourceManagerIds = new TreeMap<>();

  IdCheck(FederationStateStoreFacade store) throws YarnException {
    store
        .getSubClusters(false)
        .forEach((id, member) -> resourceManagerIds.put(id.getId(), member.getLastStartTime()));
  }

  /** It takes a match with another name. After a restart, the two ids merely differ. */
  List<String> swaps(Weights weights) {
    List<String> swaps = new ArrayList<>();
    for (String name : new TreeSet<>(weights.subClusters())) {
      Long seen = weights.offerOf(name).resourceManagerId;
      if (seen == null || seen.equals(resourceManagerIds.get(name))) {
        continue;
      }
      resourceManagerIds.entrySet().stream()
          .filter(member -> seen.equals(member.getValue()))
          .findFirst()
          .ifPresent(member -> swaps.add(describeSwap(name, member.getKey())));
    }
    return swaps;
  }

  /** The sub-clusters that only fedq has. Until a first one has registered, none stands out. */
  List<String> unknown(Weights weights) {
    return weights.subClusters().stream()
        .filter(name -> !resourceManagerIds.isEmpty() && !resourceManagerIds.containsKey(name))
        .collect(Collectors.toList());
  }

  private static String describeSwap(String name, String registered) {
    return "fedq's " + Text.quoted(name) + " is the Router's " + Text.quoted(registered)
        + ". Correct its id or its URLs in fedq's config.";
  }
}
