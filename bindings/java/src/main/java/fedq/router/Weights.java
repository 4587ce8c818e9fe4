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
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** A reply of {@code GET /v1/weights}. It never changes once it is made. */
final class Weights {
  private static final class Reply extends Listing {
    @JsonProperty Map<String, Offer> subClusters;
    @JsonProperty Map<String, Listing> partitions = emptyMap();
    @JsonProperty List<PlacementSettings> placement = emptyList();
    @JsonProperty double dataAgeSeconds;
  }

  private static final class PlacementSettings {
    @JsonProperty List<String> subClusters;
    @JsonProperty Map<String, String> settings;
  }

  static final Weights NONE = new Weights(emptyReply());

  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .setDefaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL));

  /** Without them, any weight of 0 may mean that the queue is not allowed there. */
  final boolean hasRules;

  /** When the reply was made, of the oldest reading that it rests on. */
  final double dataAgeSeconds;

  /** For a submission that names no label. */
  final Table topLevel;

  private final Map<String, Table> partitions = new HashMap<>();
  private final Map<String, Placement> placements = new HashMap<>();
  private final Map<String, Offer> offers;
  private final Set<String> resources;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  private Weights(Reply reply) {
    if (reply.subClusters == null) {
      throw new IllegalArgumentException("subClusters are missing");
    }
    hasRules = reply.rules != null;
    dataAgeSeconds = reply.dataAgeSeconds;
    offers = reply.subClusters;
    resources = offers.values().stream().flatMap(Offer::allResources).collect(Collectors.toSet());
    topLevel = Table.ofTopLevel(reply);
    reply.partitions.forEach(
        (label, listing) ->
            partitions.put(
                label,
                label.isEmpty()
                    ? Table.ofDefaultPartition(listing, topLevel)
                    : Table.ofLabel(listing, topLevel, offers.keySet())));
    for (PlacementSettings group : reply.placement) {
      Placement placement = CapacityMappings.read(group.settings);
      group.subClusters.forEach(id -> placements.put(id, placement));
    }
  }

  private static Reply emptyReply() {
    Reply reply = new Reply();
    reply.queues = emptyMap();
    reply.parents = emptyMap();
    reply.subClusters = emptyMap();
    return reply;
  }

  static Weights read(InputStream json) throws IOException {
    Weights weights = JSON.readValue(json, Weights.class);
    if (weights == null) {
      throw new IOException("the reply is null");
    }
    return weights;
  }

  /** For a submission that names this label. Empty if the reply has no table of its own for it. */
  Optional<Table> partition(String label) {
    return Optional.ofNullable(partitions.get(label));
  }

  Set<String> subClusters() {
    return offers.keySet();
  }

  Offer offerOf(String subCluster) {
    return offers.getOrDefault(subCluster, Offer.UNKNOWN);
  }

  /** Empty unless fedq has read its settings, or cannot see it and all the others agree. */
  Optional<Placement> placementIn(String subCluster) {
    if (placements.containsKey(subCluster) || offers.containsKey(subCluster)) {
      return Optional.ofNullable(placements.get(subCluster));
    }
    Set<Placement> others = new HashSet<>();
    offers.keySet().forEach(id -> others.add(placements.get(id)));
    return Optional.ofNullable(others.size() == 1 ? others.iterator().next() : null);
  }

  /** One that fedq cannot see is taken to be like the others. */
  boolean mayHavePlacementRules(String subCluster) {
    return offers.containsKey(subCluster)
        ? offers.get(subCluster).placementRules
        : offers.values().stream().anyMatch(offer -> offer.placementRules);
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
}
