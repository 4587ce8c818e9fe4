package fedq.router;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** What a sub-cluster has nodes with. */
final class Offer {
  /** Of a sub-cluster that fedq cannot see. */
  static final Offer UNKNOWN = new Offer(Collections.emptySet(), null, null, false, null);

  final boolean draining;

  /** The {@code id} of its ResourceManager's /ws/v1/cluster/info. Null if fedq does not say. */
  final Long resourceManagerId;

  /** Those of the partition that fedq solves. */
  private final Set<String> resources;

  /** Null if fedq does not know them. */
  private final Set<String> labels;

  /** The resources of each partition for which they are known. The default one's name is empty. */
  private final Map<String, Set<String>> partitions;

  @JsonCreator
  Offer(
      @JsonProperty("resources") Set<String> resources,
      @JsonProperty("labels") Set<String> labels,
      @JsonProperty("partitions") Map<String, Set<String>> partitions,
      @JsonProperty("draining") boolean draining,
      @JsonProperty("resourceManagerId") Long resourceManagerId) {
    this.resources = Objects.requireNonNull(resources, "resources are missing");
    this.labels = labels;
    this.partitions = partitions == null ? Collections.emptyMap() : partitions;
    this.draining = draining;
    this.resourceManagerId = resourceManagerId;
  }

  boolean hasNodes() {
    return !resources.isEmpty();
  }

  boolean mayHaveLabel(String label) {
    return labels == null || labels.contains(label);
  }

  /** Whether the nodes of that label have it. For an unknown label, those that fedq solves do. */
  boolean has(String resource, String label) {
    return partitions.getOrDefault(label, resources).contains(resource);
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
