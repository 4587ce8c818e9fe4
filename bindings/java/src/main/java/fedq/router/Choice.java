package fedq.router;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Random;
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
  private final Route route;
  private final Rule rule;
  private final Random random;
  private List<String> candidates;

  Choice(Weights weights, Request request, List<String> open, Random random) {
    this.weights = weights;
    this.request = request;
    this.random = random;
    route = weights.routeOf(request.queue, open);
    rule = route.rule;
    candidates = open;
  }

  /** For weights that have expired. It heeds nothing that passes, such as a closed queue. */
  String uniform() throws FederationPolicyException {
    narrow(false);
    return any();
  }

  String weighted(RecentSubmissions recent) throws FederationPolicyException {
    narrow(true);
    if (prefer(route.shares::hasWeight)) {
      return recent.draw(route, candidates, random);
    }
    // One that fedq cannot see may do better than those that it gave no weight.
    boolean isAnyUnseen = prefer(id -> offer(id) == Offer.UNKNOWN);
    List<String> places = route.shares.subClusters();
    if (!isAnyUnseen && !weights.hasRules && !places.isEmpty() && asksNothing()) {
      throw refusal("only in " + Text.listed(places) + ", all inactive or already tried");
    }
    prefer(id -> offer(id).hasNodes());
    prefer(id -> !rule.closed.contains(id));
    return any();
  }

  private void narrow(boolean isCurrent) throws FederationPolicyException {
    if (!prefer(rule::allows)) {
      throw refusal(rule.describeAllowed());
    }
    List<String> tagged =
        request.tagged.stream().map(weights::resourceTagged).collect(Collectors.toList());
    // The submitter knows this application better than the queue's needs do.
    List<String> stated = tagged.isEmpty() ? rule.needs : tagged;
    for (String resource : stated) {
      Predicate<String> mayHave = id -> offer(id).mayHave(resource, request.label);
      // Expired knowledge that nobody has it is no reason to refuse.
      require(mayHave, Text.quoted(resource), isCurrent || isOffered(mayHave));
    }
    if (!request.label.isEmpty()) {
      Predicate<String> mayHave = id -> offer(id).mayHaveLabel(request.label);
      require(mayHave, "the label " + Text.quoted(request.label), isCurrent && isOffered(mayHave));
    }
    for (String resource : request.master) {
      Predicate<String> mayHave = id -> offer(id).mayHave(resource, request.label);
      require(mayHave, Text.quoted(resource), isCurrent && isOffered(mayHave));
    }

    prefer(id -> !rule.missing.contains(id));
    if (isCurrent) {
      // The queue may have gone out of sight with the only sub-cluster that has it.
      prefer(id -> !route.isUnknown || offer(id) == Offer.UNKNOWN);
      prefer(id -> !request.label.isEmpty() || !rule.maxOfZero.contains(id));
      // A closed queue that has room lets an application wait its turn.
      prefer(id -> !rule.closed.contains(id) || route.room.containsKey(id));
    }
    List<String> wanted = new ArrayList<>(request.master);
    wanted.addAll(tagged);
    wanted.addAll(rule.needs);
    wanted.addAll(rule.inferredNeeds);
    wanted.forEach(this::preferThoseWith);
  }

  private void preferThoseWith(String resource) {
    // A max is that of the partition which fedq solves.
    prefer(id -> !request.label.isEmpty() || !rule.denies(resource, id));
    if (!prefer(id -> offer(id).has(resource, request.label))) {
      prefer(id -> offer(id).mayHave(resource, request.label));
    }
  }

  private void require(Predicate<String> mayHave, String what, boolean isBinding)
      throws FederationPolicyException {
    if (!prefer(mayHave) && isBinding) {
      throw refusal("only where there is " + what + ", not in " + Text.listed(candidates));
    }
  }

  /** Keeps the candidates that pass, unless none does. Returns whether any did. */
  private boolean prefer(Predicate<String> test) {
    List<String> passed = filter(candidates, test);
    candidates = passed.isEmpty() ? candidates : passed;
    return !passed.isEmpty();
  }

  /** By an allowed sub-cluster that fedq knows, whether or not it is a candidate. */
  private boolean isOffered(Predicate<String> mayHave) {
    return !filter(weights.subClusters(), mayHave.and(rule::allows)).isEmpty();
  }

  private boolean asksNothing() {
    return request.label.isEmpty() && request.master.isEmpty() && request.tagged.isEmpty();
  }

  private String any() {
    prefer(id -> !offer(id).draining);
    return candidates.get(random.nextInt(candidates.size()));
  }

  private Offer offer(String id) {
    return weights.offerOf(id);
  }

  private FederationPolicyException refusal(String where) {
    return new FederationPolicyException(
        "fedq allows this application of queue " + Text.quoted(request.queue) + " " + where);
  }

  private static List<String> filter(Collection<String> ids, Predicate<String> wanted) {
    return ids.stream().filter(wanted).collect(Collectors.toList());
  }
}
