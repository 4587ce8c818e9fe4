package fedq.router;

import fedq.router.Mapping.Action;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.w3c.dom.Element;
import org.w3c.dom.Node;

/** The Fair Scheduler's placement. Its rules see only the queues of the allocation file. */
final class FairPlacement implements Placement, Queues {
  private static final String ROOT = "root";

  private final Set<String> leaves = new HashSet<>();
  private final Set<String> parents = new HashSet<>();
  private final List<Mapping> mappings = new ArrayList<>();
  private final TagPlacement byTag;

  /** Without a queuePlacementPolicy, two settings of the site make the rules. */
  FairPlacement(Element allocations, Configuration site, TagPlacement byTag) {
    this.byTag = byTag;
    parents.add(ROOT);
    for (Element queue : children(allocations, "queue", "pool")) {
      declare(queue, pathOf(queue.getAttribute("name").trim()));
    }
    for (Element policy : children(allocations, "queuePlacementPolicy")) {
      children(policy, "rule").forEach(this::addRule);
    }
    if (mappings.isEmpty()) {
      boolean creates = site.getBoolean("yarn.scheduler.fair.allow-undeclared-pools", true);
      add(creates ? Action.CREATE : Action.PLACE, "%specified");
      if (site.getBoolean("yarn.scheduler.fair.user-as-default-queue", true)) {
        add(creates ? Action.CREATE : Action.PLACE, "root.%user");
      }
      add(Action.CREATE, "root.default");
    }
  }

  @Override
  public Optional<Set<String>> queuesOf(Request request, Queues seen) {
    return Optional.of(byTag.through(mappings, request, this));
  }

  @Override
  public String pathOf(String name) {
    return name.equals(ROOT) || name.startsWith(ROOT + '.') ? name : ROOT + '.' + name;
  }

  @Override
  public Answer has(String path) {
    return Answer.of(leaves.contains(path) || parents.contains(path));
  }

  @Override
  public boolean isParent(String path) {
    return parents.contains(path);
  }

  @Override
  public boolean creates(String name) {
    return !leaves.contains(StringUtils.substringBeforeLast(pathOf(name), "."));
  }

  private void declare(Element queue, String path) {
    List<Element> below = children(queue, "queue", "pool");
    boolean isParent = !below.isEmpty() || queue.getAttribute("type").equals("parent");
    (isParent || path.equals(ROOT) ? parents : leaves).add(path);
    below.forEach(child -> declare(child, path + '.' + child.getAttribute("name").trim()));
  }

  private void addRule(Element rule) {
    Action action = mayCreate(rule) ? Action.CREATE : Action.PLACE;
    String name = rule.getAttribute("name");
    List<Element> nested = children(rule, "rule");
    if (name.equals("reject")) {
      add(Action.REJECT, "");
    } else if (nested.isEmpty()) {
      add(action, targetOf(rule));
    } else {
      boolean isParentDeclared = action == Action.CREATE && !mayCreate(nested.get(0));
      String own = StringUtils.substringAfter(targetOf(rule), ".");
      add(isParentDeclared ? Action.CREATE_LEAF : action, targetOf(nested.get(0)) + '.' + own);
    }
  }

  private String targetOf(Element rule) {
    String name = rule.getAttribute("name");
    switch (name) {
      case "specified":
        return "%specified";
      case "user":
      case "nestedUserQueue":
        return "root.%user";
      case "primaryGroup":
        return "root.%primary_group";
      case "secondaryGroupExistingQueue":
        // Since Hadoop 3.4 this rule tries the primary group too.
        return "root." + Evaluation.ANY_GROUP;
      case "default":
        return pathOf(StringUtils.defaultIfBlank(rule.getAttribute("queue"), "default").trim());
      default:
        throw new IllegalArgumentException("the rule " + Text.quoted(name) + " is unknown");
    }
  }

  private void add(Action action, String target) {
    mappings.add(new Mapping(Mapping.Subject.ANYONE, "", action, target, Mapping.Fallback.SKIP));
  }

  private static boolean mayCreate(Element rule) {
    String create = rule.getAttribute("create");
    return create.isEmpty() || Boolean.parseBoolean(create);
  }

  private static List<Element> children(Element parent, String... tags) {
    List<Element> found = new ArrayList<>();
    for (Node child = parent.getFirstChild(); child != null; child = child.getNextSibling()) {
      if (child instanceof Element && Arrays.asList(tags).contains(child.getNodeName())) {
        found.add((Element) child);
      }
    }
    return found;
  }
}
