package fedq.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.nio.ByteBuffer;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.server.federation.policies.dao.WeightedPolicyInfo;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterIdInfo;

/** Prints, as JSON, what Hadoop's own classes find in files of Router policies. */
public final class PolicyReader {
  private static final ObjectMapper JSON = new ObjectMapper();

  private PolicyReader() {}

  /** Prints a line for each file, which is XML or JSON by its name. */
  public static void main(String[] files) throws Exception {
    for (String file : files) {
      Object policies = file.endsWith(".xml") ? new XmlPolicyReader().read(file) : fromJson(file);
      System.out.write(JSON.writeValueAsBytes(policies));
      System.out.println();
    }
  }

  private static Map<String, Object> fromJson(String file) throws Exception {
    Map<String, Object> policies = new TreeMap<>();
    JsonNode root = JSON.readTree(new File(file));
    for (Iterator<String> names = root.fieldNames(); names.hasNext(); ) {
      String name = names.next();
      ByteBuffer bytes = ByteBuffer.wrap(JSON.writeValueAsBytes(root.get(name)));
      WeightedPolicyInfo info = WeightedPolicyInfo.fromByteBuffer(bytes);
      ByteBuffer rewritten = info.toByteBuffer();
      policies.put(name, Map.of(
          "router", byId(info.getRouterPolicyWeights()),
          "amrm", byId(info.getAMRMPolicyWeights()),
          "alpha", info.getHeadroomAlpha(),
          "rewritten", JSON.readTree(rewritten.array())));
    }
    return policies;
  }

  private static Map<String, Float> byId(Map<SubClusterIdInfo, Float> weights) {
    Map<String, Float> result = new TreeMap<>();
    weights.forEach((id, weight) -> result.put(id.toId().getId(), weight));
    return result;
  }
}
