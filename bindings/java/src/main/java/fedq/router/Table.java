package fedq.router;

import static java.util.Collections.emptyMap;
import static java.util.Collections.emptySet;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Every queue's route, for submissions that name no label or for those that name one. */
final class Table {
  /** How fedq's leaf for the applications in a parent queue itself ends. */
  private static final String SELF = ".(self)";

  /** Stands in a rule for any other queue. */
  private static final String OTHER = "*";

  private final Map<String, Shares> leafShares = new HashMap<>();
  private final Map<String, Rule> leafRules = new HashMap<>();
  private final Map<String, Map<String, String>> leafLabels = new HashMap<>();
  private final Map<String, Map<String, Long>> leafRoom;
  private final QueueNames leaves;
  private final Map<String, Shares> parentShares;
  private final QueueNames parentsWithShares;
  private final Map<String, Rule> parentRules = new HashMap<>();
  private final Map<String, Map<String, String>> parentLabels = new HashMap<>();
  private final QueueNames parentsWithRules;
  private final Shares other;

  /** Only placement rules need these two, so they are made when they are first asked for. */
  private Map<String, Set<Rule>> subtreeRules;

  private QueueNames allQueues;

  /** Starts from the top level, if there is one, as the two operators change it. */
  private Table(
      Listing listing, Table top, UnaryOperator<Shares> shares, UnaryOperator<Rule> rules) {
    if (listing.queues == null || listing.parents == null) {
      throw new IllegalArgumentException("queues or parents are missing");
    }
    if (top != null) {
      top.leafShares.forEach(
          (path, above) -> {
            leafShares.put(path, shares.apply(above));
            leafRules.put(path, rules.apply(top.leafRules.getOrDefault(path, Rule.NONE)));
          });
      top.parentRules.forEach((path, above) -> parentRules.put(path, rules.apply(above)));
    }
    take(listing);
    leafRoom = top == null ? Objects.requireNonNull(listing.applicationRoom) : top.leafRoom;
    leaves = new QueueNames(leafShares.keySet());
    parentShares = listing.parents;
    parentsWithShares = new QueueNames(parentShares.keySet());
    parentsWithRules = new QueueNames(parentRules.keySet());
    other = listing.other == null ? Shares.NOWHERE : listing.other;
  }

  static Table ofTopLevel(Listing listing) {
    return new Table(listing, null, null, null);
  }

  /** A queue that it does not list has no default label, and so is as at the top level. */
  static Table ofDefaultPartition(Listing listing, Table top) {
    return new Table(listing, top, UnaryOperator.identity(), UnaryOperator.identity());
  }

  /** A queue that it does not list may use the label in none of the sub-clusters that fedq sees. */
  static Table ofLabel(Listing listing, Table top, Set<String> seen) {
    Map<Rule, Rule> barred = new HashMap<>();
    return new Table(
        listing,
        top,
        shares -> Shares.NOWHERE,
        rule -> barred.computeIfAbsent(rule, above -> above.withMaxOfZeroIn(seen)));
  }

  private void take(Listing listing) {
    BiConsumer<String, Shares> list =
        (path, shares) -> {
          leafShares.put(submitted(path), shares);
          leafRules.remove(submitted(path));
        };
    listing.queues.forEach(list);
    listing.unroutable.forEach(path -> list.accept(path, Shares.NOWHERE));
    for (Rule rule : listing.rules == null ? Collections.<Rule>emptyList() : listing.rules) {
      rule.check();
      rule.queues.forEach(path -> leafRules.put(submitted(path), rule));
      rule.parents.forEach(path -> parentRules.put(path, rule));
    }
    for (Listing.DefaultLabels group : listing.defaultLabels) {
      Objects.requireNonNull(group.labels);
      group.queues.forEach(path -> leafLabels.put(submitted(path), group.labels));
      group.parents.forEach(path -> parentLabels.put(path, group.labels));
    }
  }

  /** Takes the queue by any of its names, and the sub-clusters that the route must speak of. */
  Route routeOf(String name, List<String> open) {
    List<String> paths = leaves.find(name);
    Rule rule = ruleOf(paths, leafRules, open);
    if (paths.size() == 1) {
      String path = paths.get(0);
      Map<String, Long> room = leafRoom.getOrDefault(path, emptyMap());
      return new Route(path, leafShares.get(path), rule, room, labelsOf(paths, leafLabels), false);
    }
    if (name.equals(YarnConfiguration.DEFAULT_QUEUE_NAME)) {
      // Where there is no such queue, placement rules choose one; none is created by that name.
      Rule own = paths.isEmpty() ? ruleOf(parentsWithRules.find(name), parentRules, open) : rule;
      return anyQueue(name, own);
    }
    Map<String, String> labels = labelsOf(paths, leafLabels);
    if (paths.isEmpty()) {
      List<String> ancestors = parentsWithRules.findAtOrAbove(name);
      rule = ruleOf(ancestors, parentRules, open);
      labels = labelsOf(ancestors, parentLabels);
    }
    List<String> creators = parentsWithShares.findAtOrAbove(name);
    Shares shares = creators.size() == 1 ? parentShares.get(creators.get(0)) : other;
    return new Route(name, shares, rule, emptyMap(), labels, paths.isEmpty() && creators.isEmpty());
  }

  /** By the weights for any queue. */
  Route anyQueue(String name, Rule rule) {
    return new Route(name, other, rule, emptyMap(), emptyMap(), false);
  }

  /** The rule of the leaf with this path, or null if there is none. */
  Rule leafRule(String path) {
    return leafShares.containsKey(path) ? leafRules.getOrDefault(path, Rule.NONE) : null;
  }

  boolean createsChildren(String path, String id) {
    return parentRules.containsKey(path) && !parentRules.get(path).missing.contains(id);
  }

  /** The rules of the leaves at or below this path, and of the children to be created there. */
  synchronized Set<Rule> rulesOfSubtree(String path) {
    indexSubtrees();
    return subtreeRules.getOrDefault(path, emptySet());
  }

  /** The leaves and parents with this path or this last name. */
  synchronized List<String> pathsNamed(String name) {
    indexSubtrees();
    return allQueues.findByPathOrLastName(name);
  }

  private void indexSubtrees() {
    if (subtreeRules != null) {
      return;
    }
    subtreeRules = new HashMap<>();
    leafShares.keySet().forEach(path -> addToAncestors(path, leafRule(path)));
    parentRules.forEach(this::addToAncestors);
    allQueues = new QueueNames(subtreeRules.keySet());
  }

  private void addToAncestors(String path, Rule rule) {
    for (int end = path.length(); end > 0; end = path.lastIndexOf('.', end - 1)) {
      subtreeRules.computeIfAbsent(path.substring(0, end), key -> new HashSet<>()).add(rule);
    }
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

  private static Map<String, String> labelsOf(
      List<String> paths, Map<String, Map<String, String>> byPath) {
    if (paths.size() == 1) {
      return byPath.getOrDefault(paths.get(0), emptyMap());
    }
    Map<String, String> labels = new HashMap<>();
    paths.forEach(path -> labels.putAll(byPath.getOrDefault(path, emptyMap())));
    return labels;
  }

  private static String submitted(String path) {
    return StringUtils.removeEnd(path, SELF);
  }
}
