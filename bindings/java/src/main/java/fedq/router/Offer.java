package fedq.router;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** What a sub-cluster has nodes with. */
final class Offer {
  /** Of a sub-cluster that fedq cannot see. */
  static final Offer UNKNOWN =
      new Offer(Collections.emptySet(), null, null, null, false, false, null);

  final boolean draining;

  /** A rule may choose the queue of a submission that names none. */
  final boolean placementRules;

  /** The {@code id} of its ResourceManager's /ws/v1/cluster/info. Null if fedq does not say. */
  final Long resourceManagerId;

  /** Those of the reply's top level: the default partition, unless fedq was given another. */
  private final Set<String> resources;

  /** Null if fedq does not know them. */
  private final Set<String> labels;

  /** The resources of each partition for which they are known. The default one's name is empty. */
  private final Map<String, Set<String>> partitions;

  /** The labels whose idle nodes take unlabelled work. */
  private final Set<String> shareable;

  @JsonCreator
  Offer(
      @JsonProperty("resources") Set<String> resources,
      @JsonProperty("labels") Set<String> labels,
      @JsonProperty("partitions") Map<String, Set<String>> partitions,
      @JsonProperty("shareable") Set<String> shareable,
      @JsonProperty("draining") boolean draining,
      @JsonProperty("placementRules") boolean placementRules,
      @JsonProperty("resourceManagerId") Long resourceManagerId) {
    this.resources = Objects.requireNonNull(resources, "resources are missing");
    this.labels = labels;
    this.partitions = partitions == null ? Collections.emptyMap() : partitions;
    this.shareable = shareable == null ? Collections.emptySet() : shareable;
    this.draining = draining;
    this.placementRules = placementRules;
    this.resourceManagerId = resourceManagerId;
  }

  boolean hasNodes() {
    return !resources.isEmpty();
  }

  boolean mayHaveLabel(String label) {
    return labels == null || labels.contains(label);
  }

  /** Whether the nodes open to that label have it. For an unknown label, the top level's count. */
  boolean has(String resource, String label) {
    Predicate<String> isOn = nodes -> partitions.getOrDefault(nodes, resources).contains(resource);
    return isOn.test(label) || (label.isEmpty() && shareable.stream().anyMatch(isOn));
  }

  /** Other nodes count too, since a queue or a container can have a label of its own. */
  boolean mayHave(String resource, String label) {
    boolean hasUnknownNodes =
        labels == null ? !label.isEmpty() : !partitions.keySet().containsAll(labels);
    return !hasNodes() || hasUnknownNodes || allResources().anyMatch(resource::equals);
  }

  Stream<String> allResources() {
    return Stream.concat(resources.stream(), partitions.values().stream().flatMap(Set::stream));
  }
}
