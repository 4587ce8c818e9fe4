package fedq.cluster;

import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.client.cli.RouterCLI;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.api.protocolrecords.FederationQueueWeight;

/** Reads and checks a file as {@code yarn routeradmin} does, which Hadoop 3.3 lacks. */
final class XmlPolicyReader extends RouterCLI {
  XmlPolicyReader() {
    super(new YarnConfiguration());
  }

  Map<String, Object> read(String file) throws Exception {
    Map<String, Object> policies = new TreeMap<>();
    for (FederationQueueWeight policy : parsePoliciesByXml(file)) {
      FederationQueueWeight.checkHeadRoomAlphaValid(policy.getHeadRoomAlpha());
      policies.put(policy.getQueue(), Map.of(
          "router", checked(policy.getRouterWeight()),
          "amrm", checked(policy.getAmrmWeight()),
          "alpha", Float.valueOf(policy.getHeadRoomAlpha())));
    }
    return policies;
  }

  private static Map<String, Float> checked(String list) throws Exception {
    FederationQueueWeight.checkSubClusterQueueWeightRatioValid(list);
    Map<String, Float> result = new TreeMap<>();
    for (String entry : list.split(",")) {
      String[] parts = entry.split(":");
      result.put(parts[0], Float.valueOf(parts[1]));
    }
    return result;
  }
}
