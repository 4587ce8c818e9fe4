package fedq.router;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/**
 * Takes one submission through one sub-cluster's placement rules. Where the Router lacks a fact,
 * such as the user, it follows both branches, and so finds every queue that is possible.
 */
final class Evaluation {
  /** The first of all the user's groups that has a queue. No rule of Hadoop's can name it. */
  static final String ANY_GROUP = "%any_group";

  private static final String SPECIFIED = "%specified";
  private static final String SECONDARY_GROUP = "%secondary_group";
  private static final String DEFAULT = "%default";

  private final Request request;
  private final Submitter submitter;
  private final Queues queues;
  private final Set<String> found = new LinkedHashSet<>();

  /** What %default may stand for by now. */
  private final Set<String> defaults = new LinkedHashSet<>(Collections.singleton("root.default"));

  Evaluation(Request request, Submitter submitter, Queues queues) {
    this.request = request;
    this.submitter = submitter;
    this.queues = queues;
  }

  /** It has the submitted name itself if it may be that no rule applies. */
  Set<String> through(List<Mapping> mappings) {
    for (Mapping mapping : mappings) {
      Answer applies = mapping.appliesTo(submitter, request.name);
      if (applies != Answer.NO && !mayPass(mapping, applies) && applies == Answer.YES) {
        return found;
      }
    }
    found.add(request.queue);
    return found;
  }

  /** Notes where the rule may put it, and returns whether it may go on to the next rule. */
  private boolean mayPass(Mapping mapping, Answer applies) {
    if (mapping.action == Mapping.Action.REJECT) {
      return false;
    }
    if (mapping.action == Mapping.Action.SET_DEFAULT) {
      List<String> targets = withDefaults(mapping.target);
      if (applies == Answer.YES) {
        defaults.clear();
      }
      defaults.addAll(targets);
      return true;
    }
    boolean mayFail = false;
    for (String target : withDefaults(mapping.target)) {
      mayFail |= !place(target, mapping.action);
    }
    if (mayFail && mapping.fallback == Mapping.Fallback.DEFAULT) {
      defaults.forEach(target -> place(target, Mapping.Action.PLACE));
    } else if (mayFail && mapping.fallback == Mapping.Fallback.STAY) {
      found.add(request.queue);
    }
    return mayFail && mapping.fallback == Mapping.Fallback.SKIP;
  }

  private List<String> withDefaults(String target) {
    List<String> targets = new ArrayList<>();
    defaults.forEach(queue -> targets.add(target.replace(DEFAULT, queue)));
    return targets;
  }

  /** Returns whether it is sure to succeed. */
  private boolean place(String target, Mapping.Action action) {
    String[] parts = target.split("\\.");
    List<String> known = new ArrayList<>();
    for (String part : parts) {
      Optional<String> value = valueOf(part, known);
      if (!value.isPresent()) {
        boolean mayFindNone = part.equals(SECONDARY_GROUP) || part.equals(ANY_GROUP);
        boolean isSure = known.size() == parts.length - 1 && !mayFindNone;
        return placeBelow(String.join(".", known), action) && isSure;
      }
      known.add(value.get());
    }
    String name = String.join(".", known);
    String path = Arrays.asList(name.split("\\.", -1)).contains("") ? null : queues.pathOf(name);
    if (path == null || queues.isParent(path)) {
      return false;
    }
    Answer exists = mayCreate(name, action) ? Answer.YES : queues.has(path);
    if (exists != Answer.NO) {
      found.add(path);
    }
    // An operator or a submitter who names a queue that fedq knows is taken at their word.
    boolean isNamed = target.equals(SPECIFIED) || !target.contains("%");
    return exists == Answer.YES || (exists == Answer.PERHAPS && isNamed);
  }

  private boolean placeBelow(String parent, Mapping.Action action) {
    String path = queues.pathOf(parent.isEmpty() ? "root" : parent);
    boolean isCreated = !parent.isEmpty() && mayCreate(parent + Placement.ANY_BELOW, action);
    if (path != null && (isCreated || queues.isParent(path))) {
      found.add(path + Placement.ANY_BELOW);
    }
    return isCreated;
  }

  private boolean mayCreate(String name, Mapping.Action action) {
    if (action == Mapping.Action.PLACE || !queues.creates(name)) {
      return false;
    }
    return action == Mapping.Action.CREATE
        || queues.isParent(StringUtils.substringBeforeLast(queues.pathOf(name), "."));
  }

  /** Empty if it is not known. An empty text makes the rule fail, as it does in Hadoop. */
  private Optional<String> valueOf(String part, List<String> parents) {
    switch (part) {
      case SPECIFIED:
        return Optional.of(request.namesQueue() ? request.queue : "");
      case "%application":
        return Optional.of(request.name);
      case "%user":
        return submitter.user().map(Evaluation::withoutDots);
      case "%primary_group":
        return submitter.groups().map(groups -> withoutDots(groups.get(0)));
      case SECONDARY_GROUP:
        return submitter.groups().flatMap(all -> withQueue(all.subList(1, all.size()), parents));
      case ANY_GROUP:
        return submitter.groups().flatMap(all -> withQueue(all, parents));
      default:
        return part.contains("%") ? Optional.empty() : Optional.of(part);
    }
  }

  /** The first group that has a queue there. */
  private Optional<String> withQueue(List<String> groups, List<String> parents) {
    String prefix = parents.isEmpty() ? "" : String.join(".", parents) + '.';
    for (String group : groups) {
      String path = queues.pathOf(prefix + withoutDots(group));
      Answer exists = path == null ? Answer.NO : queues.has(path);
      if (exists != Answer.NO) {
        return exists == Answer.YES ? Optional.of(withoutDots(group)) : Optional.empty();
      }
    }
    return Optional.of("");
  }

  private static String withoutDots(String name) {
    return name.replace(".", "_dot_");
  }
}
