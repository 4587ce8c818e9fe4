package fedq.router;

import com.fasterxml.jackson.annotation.JsonCreator;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** One queue's positive weights, in arrays, since a large fleet has millions. */
final class Shares {
  static final Shares NOWHERE = new Shares(Collections.emptyMap());

  private final String[] ids;
  private final double[] weights;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  Shares(Map<String, Double> byId) {
    for (Double weight : byId.values()) {
      if (weight == null || !(weight >= 0 && weight <= 1)) {
        throw new IllegalArgumentException("the weight " + weight + " is not from 0 to 1");
      }
    }
    ids = byId.keySet().stream().filter(id -> byId.get(id) > 0).sorted().toArray(String[]::new);
    weights = Arrays.stream(ids).mapToDouble(byId::get).toArray();
  }

  List<String> subClusters() {
    return Arrays.asList(ids);
  }

  double weightOf(String id) {
    int index = Arrays.binarySearch(ids, id);
    return index < 0 ? 0 : weights[index];
  }
}
