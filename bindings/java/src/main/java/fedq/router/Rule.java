package fedq.router;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why some queues' weights are 0, and so where they may go without them. Jackson fills it in. */
final class Rule {
  static final Rule NONE = new Rule();

  /** The leaves that it is for. */
  @JsonProperty List<String> queues = Collections.emptyList();

  /** It is for all that fedq does not know at or below these. */
  @JsonProperty List<String> parents = Collections.emptyList();

  /** The resources that the operator has stated. */
  @JsonProperty List<String> needs = Collections.emptyList();

  @JsonProperty List<String> inferredNeeds = Collections.emptyList();

  /** The sub-clusters that neither have the queue nor create it. */
  @JsonProperty Set<String> missing = Collections.emptySet();

  @JsonProperty Set<String> closed = Collections.emptySet();

  /** The sub-clusters that accept an application and never start it. */
  @JsonProperty Set<String> maxOfZero = Collections.emptySet();

  /** By custom resource, the sub-clusters that have it and give the queue none. */
  @JsonProperty private Map<String, Set<String>> denied = Collections.emptyMap();

  @JsonProperty private Set<String> allowed;

  /** For a name that several queues have. A sub-cluster takes it for the one that it has. */
  static Rule ofNamesakes(Collection<Rule> rules, Collection<String> subClusters) {
    Rule merged = new Rule();
    merged.allowed = new HashSet<>();
    merged.missing = new HashSet<>();
    merged.closed = new HashSet<>();
    merged.needs = common(rules, rule -> rule.needs.stream());
    merged.inferredNeeds =
        common(rules, rule -> Stream.concat(rule.needs.stream(), rule.inferredNeeds.stream()));
    for (String id : subClusters) {
      Predicate<Rule> isMissing = rule -> rule.missing.contains(id);
      if (rules.stream().allMatch(isMissing.or(rule -> rule.allows(id)))) {
        merged.allowed.add(id);
      }
      if (rules.stream().allMatch(isMissing)) {
        merged.missing.add(id);
      } else if (rules.stream().allMatch(isMissing.or(rule -> rule.closed.contains(id)))) {
        merged.closed.add(id);
      }
    }
    return merged;
  }

  private static List<String> common(Collection<Rule> rules, Function<Rule, Stream<String>> names) {
    return names
        .apply(rules.iterator().next())
        .filter(name -> rules.stream().allMatch(rule -> names.apply(rule).anyMatch(name::equals)))
        .collect(Collectors.toList());
  }

  /** A null in a reply must spoil the reply, and not a submission later. */
  void check() {
    Stream.of(needs, inferredNeeds, missing, closed, maxOfZero, denied)
        .forEach(Objects::requireNonNull);
  }

  boolean allows(String id) {
    return allowed == null || allowed.contains(id);
  }

  boolean denies(String resource, String id) {
    return denied.getOrDefault(resource, Collections.emptySet()).contains(id);
  }

  String describeAllowed() {
    return allowed.isEmpty()
        ? "in none of these sub-clusters"
        : "only in " + Text.listed(allowed) + ", all inactive or already tried";
  }
}
