package fedq.router;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** A reply of {@code GET /v1/weights}. It never changes once it is made. */
final class Weights {
  static final Weights NONE =
      new Weights(emptyMap(), null, emptyMap(), null, emptyMap(), emptyList(), null, 0);

  /** How fedq's leaf for the applications in a parent queue itself ends. */
  private static final String SELF = ".(self)";

  /** Stands in a rule for any other queue. */
  private static final String OTHER = "*";

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .setDefaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL));

  /** Without them, any weight of 0 may mean that the queue is not allowed there. */
  final boolean hasRules;

  /** When the reply was made, of the oldest reading that it rests on. */
  final double dataAgeSeconds;

  private final Map<String, Shares> leafShares = new HashMap<>();
  private final Map<String, Rule> leafRules = new HashMap<>();
  private final Map<String, Map<String, Long>> leafRoom = new HashMap<>();
  private final QueueNames leaves;
  private final Map<String, Shares> parentShares;
  private final QueueNames parentsWithShares;
  private final Map<String, Rule> parentRules = new HashMap<>();
  private final QueueNames parentsWithRules;
  private final Shares other;
  private final Map<String, Offer> offers;
  private final Set<String> resources;

  @JsonCreator
  private Weights(
      @JsonProperty("queues") Map<String, Shares> queues,
      @JsonProperty("unroutable") List<String> unroutable,
      @JsonProperty("parents") Map<String, Shares> parents,
      @JsonProperty("other") Shares other,
      @JsonProperty("subClusters") Map<String, Offer> offers,
      @JsonProperty("rules") List<Rule> rules,
      @JsonProperty("applicationRoom") Map<String, Map<String, Long>> room,
      @JsonProperty("dataAgeSeconds") double dataAgeSeconds) {
    if (queues == null || parents == null || offers == null) {
      throw new IllegalArgumentException("queues, parents or subClusters are missing");
    }
    queues.forEach((path, shares) -> leafShares.put(submitted(path), shares));
    if (unroutable != null) {
      unroutable.forEach(path -> leafShares.put(submitted(path), Shares.NOWHERE));
    }
    hasRules = rules != null;
    for (Rule rule : hasRules ? rules : Collections.<Rule>emptyList()) {
      rule.check();
      rule.queues.forEach(path -> leafRules.put(submitted(path), rule));
      rule.parents.forEach(path -> parentRules.put(path, rule));
    }
    if (room != null) {
      leafRoom.putAll(room);
    }
    leaves = new QueueNames(leafShares.keySet());
    parentShares = parents;
    parentsWithShares = new QueueNames(parents.keySet());
    parentsWithRules = new QueueNames(parentRules.keySet());
    this.other = other == null ? Shares.NOWHERE : other;
    this.offers = offers;
    resources = offers.values().stream().flatMap(Offer::allResources).collect(Collectors.toSet());
    this.dataAgeSeconds = dataAgeSeconds;
  }

  static Weights read(InputStream json) throws IOException {
    Weights weights = JSON.readValue(json, Weights.class);
    if (weights == null) {
      throw new IOException("the reply is null");
    }
    return weights;
  }

  /** Takes the queue as it was submitted, and the sub-clusters that the route must speak of. */
  Route routeOf(String submitted, List<String> open) {
    String name = StringUtils.defaultIfEmpty(submitted, YarnConfiguration.DEFAULT_QUEUE_NAME);
    List<String> paths = leaves.find(name);
    Rule rule = ruleOf(paths, leafRules, open);
    if (paths.size() == 1) {
      String path = paths.get(0);
      Map<String, Long> room = leafRoom.getOrDefault(path, emptyMap());
      return new Route(path, leafShares.get(path), rule, room, false);
    }
    if (name.equals(YarnConfiguration.DEFAULT_QUEUE_NAME)) {
      // Where there is no such queue, placement rules choose one; none is created by that name.
      Rule own = paths.isEmpty() ? ruleOf(parentsWithRules.find(name), parentRules, open) : rule;
      return new Route(name, other, own, emptyMap(), false);
    }
    if (paths.isEmpty()) {
      rule = ruleOf(parentsWithRules.findAtOrAbove(name), parentRules, open);
    }
    List<String> creators = parentsWithShares.findAtOrAbove(name);
    Shares shares = creators.size() == 1 ? parentShares.get(creators.get(0)) : other;
    return new Route(name, shares, rule, emptyMap(), paths.isEmpty() && creators.isEmpty());
  }

  Set<String> subClusters() {
    return offers.keySet();
  }

  Offer offerOf(String subCluster) {
    return offers.getOrDefault(subCluster, Offer.UNKNOWN);
  }

  /** YARN puts tags in lower case. A tag may also leave out a namespace, such as "yarn.io/". */
  String resourceTagged(String name) {
    if (resources.contains(name)) {
      return name;
    }
    Stream<String> whole = resources.stream().filter(name::equalsIgnoreCase).sorted();
    Stream<String> bare =
        resources.stream()
            .filter(known -> name.equalsIgnoreCase(StringUtils.substringAfterLast(known, "/")))
            .sorted();
    return Stream.concat(whole, bare).findFirst().orElse(name);
  }

  private Rule ruleOf(List<String> paths, Map<String, Rule> byPath, List<String> open) {
    if (paths.isEmpty()) {
      return leafRules.getOrDefault(OTHER, Rule.NONE);
    }
    List<Rule> rules =
        paths.stream()
            .map(path -> byPath.getOrDefault(path, Rule.NONE))
            .distinct()
            .collect(Collectors.toList());
    return rules.size() > 1 ? Rule.ofNamesakes(rules, open) : rules.get(0);
  }

  private static String submitted(String path) {
    return StringUtils.removeEnd(path, SELF);
  }
}
