package fedq.router;

import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** One submission's route in one partition. Each sub-cluster's rules may give it another queue. */
final class Routes {
  private final Weights weights;
  private final StatedPlacement stated;
  private final Request request;
  private final List<String> open;
  private final Optional<String> label;
  private final Table table;
  private final boolean hasOwnTable;
  private final Map<String, Route> bySubCluster = new HashMap<>();
  private final Map<Optional<Set<String>>, Route> byQueues = new HashMap<>();

  /** With no label, it follows the queue's default one. */
  Routes(
      Weights weights,
      StatedPlacement stated,
      Request request,
      List<String> open,
      Optional<String> label) {
    this.weights = weights;
    this.stated = stated;
    this.request = request;
    this.open = open;
    this.label = label;
    Optional<Table> own = label.flatMap(weights::partition);
    table = own.orElse(weights.topLevel);
    hasOwnTable = own.isPresent();
  }

  Route in(String id) {
    Route known = bySubCluster.get(id);
    return known != null ? known : bySubCluster.computeIfAbsent(id, this::find);
  }

  /** Empty for the default partition. */
  String labelIn(String id) {
    return label.orElse(in(id).defaultLabels.getOrDefault(id, ""));
  }

  boolean namesLabel() {
    return !label.orElse("").isEmpty();
  }

  String describeLabel() {
    return namesLabel() ? "the label " + Text.quoted(label.get()) : "its default label";
  }

  /** Whether the maxima in its rules are those of the partition in which it will run. */
  boolean knowsMaxima() {
    return hasOwnTable || !namesLabel();
  }

  /** False only if it runs under a label, and fedq knows that its queue cannot do so there. */
  boolean mayUseLabel(String id) {
    Route route = in(id);
    boolean isLabelled = namesLabel() ? hasOwnTable : !route.defaultLabels.isEmpty();
    return !isLabelled || !(route.rule.maxOfZero.contains(id) || route.rule.missing.contains(id));
  }

  private Route find(String id) {
    return byQueues.computeIfAbsent(queuesIn(id), this::of);
  }

  private Optional<Set<String>> queuesIn(String id) {
    Placement placement = request.isReservation ? Placement.NONE : stated.in(id, weights);
    return placement.queuesOf(request, new CapacityQueues(weights.topLevel, id));
  }

  /** It may stay in the queue that it names, or be moved as it would be in another sub-cluster. */
  private Route underUnknownRules() {
    Rule named = table.routeOf(request.queue, open).rule;
    Rule rule = named.ofAllowed(request.namesQueue());
    // If it does stay, these would lose it after the Router's call has returned.
    rule.avoided = new HashSet<>(named.missing);
    rule.avoided.addAll(named.closed);
    rule.avoided.addAll(named.maxOfZero);
    for (String id : weights.subClusters()) {
      Set<String> queues = queuesIn(id).orElse(Collections.emptySet());
      if (queues.size() == 1) {
        rule.keepTo(table.routeOf(queues.iterator().next(), open).rule);
      }
    }
    return table.anyQueue(request.queue, rule);
  }

  private Route of(Optional<Set<String>> outcome) {
    if (!outcome.isPresent()) {
      return underUnknownRules();
    }
    Set<String> queues = outcome.get();
    if (queues.isEmpty()) {
      return table.anyQueue(request.queue, Rule.missingIn(open));
    }
    String first = queues.iterator().next();
    if (queues.equals(Collections.singleton(request.queue))
        || (queues.size() == 1 && !first.endsWith(Placement.ANY_BELOW))) {
      return table.routeOf(first, open);
    }
    Set<Rule> rules = new HashSet<>();
    for (String queue : queues) {
      rules.add(table.routeOf(queue, open).rule);
      if (queue.endsWith(Placement.ANY_BELOW)) {
        rules.addAll(table.rulesOfSubtree(StringUtils.removeEnd(queue, Placement.ANY_BELOW)));
      }
    }
    return table.anyQueue(request.queue, Rule.ofAnyOf(rules, open));
  }
}
