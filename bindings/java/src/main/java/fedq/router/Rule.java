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

  /** Where only some of the queues are allowed in which a submission may end up. */
  Set<String> doubtful = Collections.emptySet();

  /** Where a submission is lost unless a rule that is not known moves it. */
  Set<String> avoided = Collections.emptySet();

  /** For a name that several queues have. A sub-cluster takes it for the one that it has. */
  static Rule ofNamesakes(Collection<Rule> rules, Collection<String> subClusters) {
    Rule merged = new Rule();
    merged.allowed = new HashSet<>();
    merged.missing = new HashSet<>();
    merged.closed = new HashSet<>();
    merged.maxOfZero = new HashSet<>();
    merged.needs = common(rules, rule -> rule.needs.stream());
    merged.inferredNeeds = common(rules, Rule::allNeeds);
    for (String id : subClusters) {
      Predicate<Rule> isMissing = rule -> rule.missing.contains(id);
      if (rules.stream().allMatch(isMissing.or(rule -> rule.allows(id)))) {
        merged.allowed.add(id);
      }
      if (rules.stream().allMatch(isMissing)) {
        merged.missing.add(id);
        continue;
      }
      if (rules.stream().allMatch(isMissing.or(rule -> rule.closed.contains(id)))) {
        merged.closed.add(id);
      }
      if (rules.stream().allMatch(isMissing.or(rule -> rule.maxOfZero.contains(id)))) {
        merged.maxOfZero.add(id);
      }
    }
    return merged;
  }

  /** For a submission that will be in one of these queues, which the Router cannot tell. */
  static Rule ofAnyOf(Collection<Rule> rules, Collection<String> subClusters) {
    Rule merged = ofNamesakes(rules, subClusters);
    merged.doubtful = new HashSet<>(subClusters);
    merged.doubtful.removeAll(merged.allowed);
    for (String id : merged.doubtful) {
      if (rules.stream().anyMatch(rule -> rule.allows(id) && !rule.missing.contains(id))) {
        merged.allowed.add(id);
      }
    }
    return merged;
  }

  /** For a submission that those sub-clusters will reject. */
  static Rule missingIn(Collection<String> subClusters) {
    Rule rule = new Rule();
    rule.missing = new HashSet<>(subClusters);
    return rule;
  }

  /** Only where it is allowed, and if asked for, its needs as a guess. */
  Rule ofAllowed(boolean withNeeds) {
    Rule rule = new Rule();
    rule.allowed = allowed;
    if (withNeeds) {
      rule.inferredNeeds = allNeeds().collect(Collectors.toList());
    }
    return rule;
  }

  /** Narrows where it is allowed. Only for a rule that one submission has made for itself. */
  void keepTo(Rule other) {
    if (other.allowed != null) {
      allowed = other.allowed.stream().filter(this::allows).collect(Collectors.toSet());
    }
  }

  /** The same queues' rule in a partition that they may not use. */
  Rule withMaxOfZeroIn(Set<String> subClusters) {
    Rule rule = ofAllowed(false);
    rule.needs = needs;
    rule.missing = missing;
    rule.maxOfZero = subClusters;
    return rule;
  }

  private Stream<String> allNeeds() {
    return Stream.concat(needs.stream(), inferredNeeds.stream());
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
