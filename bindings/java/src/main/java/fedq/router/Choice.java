package fedq.router;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.yarn.server.federation.policies.exceptions.FederationPolicyException;

/**
 * One application's choice among the sub-clusters that are active and not blacklisted. What the
 * operator or the submitter has stated rules candidates out, and may leave none. What fedq has seen
 * or inferred only ranks them, since it may be wrong.
 */
final class Choice {
  private final Weights weights;
  private final Request request;
  private final Random random;

  /** In the partition of its containers. */
  private final Routes routes;

  /** The same, unless its master has another label. */
  private final Routes masterRoutes;

  private List<String> candidates;

  Choice(
      Weights weights, StatedPlacement stated, Request request, List<String> open, Random random) {
    this.weights = weights;
    this.request = request;
    this.random = random;
    Routes ofAll = new Routes(weights, stated, request, open, request.label);
    masterRoutes =
        request.masterLabel.equals(request.label)
            ? ofAll
            : new Routes(weights, stated, request, open, request.masterLabel);
    // A master may label each ask, as Spark's does. Its own label is then the only sign of that.
    routes = open.stream().allMatch(id -> ofAll.labelIn(id).isEmpty()) ? masterRoutes : ofAll;
    candidates = open;
  }

  /** For weights that have expired. It heeds nothing that passes, such as a closed queue. */
  String uniform() throws FederationPolicyException {
    narrow(false);
    return any();
  }

  String weighted(RecentSubmissions recent) throws FederationPolicyException {
    narrow(true);
    if (prefer(id -> routes.in(id).shares.weightOf(id) > 0)) {
      return recent.draw(routes::in, candidates, random);
    }
    // One that fedq cannot see may do better than those that it gave no weight.
    boolean isAnyUnseen = prefer(id -> offer(id) == Offer.UNKNOWN);
    List<String> places = routes.in(candidates.get(0)).shares.subClusters();
    if (!isAnyUnseen && !weights.hasRules && !places.isEmpty() && asksNothing()) {
      throw refusal("only in " + Text.listed(places) + ", all inactive or already tried");
    }
    prefer(id -> offer(id).hasNodes() || !routes.labelIn(id).isEmpty());
    prefer(id -> !rule(id).closed.contains(id));
    return any();
  }

  private void narrow(boolean isCurrent) throws FederationPolicyException {
    requireAllowed(routes);
    if (masterRoutes != routes) {
      requireAllowed(masterRoutes);
    }
    List<String> tagged =
        request.tagged.stream().map(weights::resourceTagged).collect(Collectors.toList());
    // The submitter knows this application better than the queue's needs do.
    requireNeeds(id -> tagged.isEmpty() ? rule(id).needs : tagged, isCurrent);
    // A master with a label of its own may give its asks one too, in place of the queue's.
    if (request.label.isPresent()) {
      requireLabel(routes, isCurrent);
    }
    requireLabel(masterRoutes, isCurrent);
    prefer(routes::mayUseLabel);
    for (String resource : request.master) {
      Predicate<String> mayHave = id -> offer(id).mayHave(resource, masterRoutes.labelIn(id));
      if (!prefer(mayHave) && isCurrent && isOffered(mayHave)) {
        throw lackOf("there is " + Text.quoted(resource));
      }
    }

    prefer(id -> !rule(id).doubtful.contains(id));
    prefer(id -> !masterRoutes.in(id).rule.doubtful.contains(id));
    prefer(id -> !rule(id).missing.contains(id));
    if (isCurrent) {
      prefer(id -> !rule(id).avoided.contains(id));
      // The queue may have gone out of sight with the only sub-cluster that has it.
      prefer(id -> !routes.in(id).isUnknown || offer(id) == Offer.UNKNOWN);
      prefer(id -> !routes.knowsMaxima() || !rule(id).maxOfZero.contains(id));
      // A closed queue that has room lets an application wait its turn.
      prefer(id -> !rule(id).closed.contains(id) || routes.in(id).room.containsKey(id));
    }
    preferThoseWith(id -> request.master, masterRoutes);
    preferThoseWith(id -> tagged, routes);
    preferThoseWith(id -> rule(id).needs, routes);
    preferThoseWith(id -> rule(id).inferredNeeds, routes);
  }

  private void requireAllowed(Routes own) throws FederationPolicyException {
    if (!prefer(id -> own.in(id).rule.allows(id))) {
      throw refusal(own.in(candidates.get(0)).rule.describeAllowed());
    }
  }

  private void requireNeeds(Function<String, List<String>> needs, boolean isCurrent)
      throws FederationPolicyException {
    for (String resource : ofAnyCandidate(needs)) {
      Predicate<String> mayHave =
          id ->
              !needs.apply(id).contains(resource)
                  || offer(id).mayHave(resource, routes.labelIn(id));
      // Expired knowledge that nobody has it is no reason to refuse.
      if (!prefer(mayHave) && (isCurrent || isOffered(mayHave))) {
        throw lackOf("there is " + Text.quoted(resource));
      }
    }
  }

  /** Access to a label is a setting, so what was known of it still ranks after it has expired. */
  private void requireLabel(Routes own, boolean isCurrent) throws FederationPolicyException {
    Predicate<String> mayHave = id -> !own.namesLabel() || offer(id).mayHaveLabel(own.labelIn(id));
    if (!prefer(mayHave) && isCurrent && isOffered(mayHave)) {
      throw lackOf("there is " + own.describeLabel());
    }
    Predicate<String> mayUse = mayHave.and(own::mayUseLabel);
    if (!prefer(mayUse) && isCurrent && isOffered(mayUse)) {
      throw lackOf("the queue can use " + own.describeLabel());
    }
  }

  private void preferThoseWith(Function<String, List<String>> wanted, Routes own) {
    for (String resource : ofAnyCandidate(wanted)) {
      Predicate<String> doesWithout = id -> !wanted.apply(id).contains(resource);
      prefer(doesWithout.or(id -> !own.knowsMaxima() || !own.in(id).rule.denies(resource, id)));
      if (!prefer(doesWithout.or(id -> offer(id).has(resource, own.labelIn(id))))) {
        prefer(id -> offer(id).mayHave(resource, own.labelIn(id)));
      }
    }
  }

  /** Keeps the candidates that pass, unless none does. Returns whether any did. */
  private boolean prefer(Predicate<String> test) {
    List<String> passed = new ArrayList<>(candidates);
    passed.removeIf(test.negate());
    candidates = passed.isEmpty() ? candidates : passed;
    return !passed.isEmpty();
  }

  /** By an allowed sub-cluster that fedq knows, whether or not it is a candidate. */
  private boolean isOffered(Predicate<String> test) {
    return weights.subClusters().stream().anyMatch(test.and(id -> rule(id).allows(id)));
  }

  private Set<String> ofAnyCandidate(Function<String, List<String>> resources) {
    Set<String> all = new LinkedHashSet<>();
    candidates.forEach(id -> all.addAll(resources.apply(id)));
    return all;
  }

  private boolean asksNothing() {
    return !routes.namesLabel() && request.master.isEmpty() && request.tagged.isEmpty();
  }

  private String any() {
    prefer(id -> !offer(id).draining);
    return candidates.get(random.nextInt(candidates.size()));
  }

  private Rule rule(String id) {
    return routes.in(id).rule;
  }

  private Offer offer(String id) {
    return weights.offerOf(id);
  }

  private FederationPolicyException lackOf(String what) {
    return refusal("only where " + what + ", not in " + Text.listed(candidates));
  }

  private FederationPolicyException refusal(String where) {
    String placed = routes.in(candidates.get(0)).queue;
    boolean isMoved = !('.' + placed).endsWith('.' + request.queue);
    return new FederationPolicyException(
        "fedq allows this application of queue " + Text.quoted(request.queue)
            + (isMoved ? ", which a rule moves to " + Text.quoted(placed) + ", " : " ") + where);
  }
}
