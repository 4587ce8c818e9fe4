package fedq.router;

import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;

/** The queues of a Capacity Scheduler, as far as the weights' rules show them. */
final class CapacityQueues implements Queues {
  private final Table table;
  private final String id;

  CapacityQueues(Table table, String id) {
    this.table = table;
    this.id = id;
  }

  /** The first part is the root, or a last name that only one queue has. */
  @Override
  public String pathOf(String name) {
    String first = StringUtils.substringBefore(name, ".");
    List<String> paths =
        table.pathsNamed(first).stream().filter(this::mayExist).collect(Collectors.toList());
    return paths.size() == 1 ? paths.get(0) + name.substring(first.length()) : null;
  }

  /** The rules do not tell a queue that is here from one that is elsewhere and would be created. */
  @Override
  public Answer has(String path) {
    if (!mayExist(path)) {
      return Answer.NO;
    }
    return table.createsChildren(parentOf(path), id) ? Answer.PERHAPS : Answer.YES;
  }

  @Override
  public boolean isParent(String path) {
    Rule asLeaf = table.leafRule(path);
    return mayExist(path) && (asLeaf == null || asLeaf.missing.contains(id));
  }

  /** It creates a missing parent too, but nothing that is named without its parent. */
  @Override
  public boolean creates(String name) {
    String path = name.contains(".") ? pathOf(name) : null;
    if (path == null) {
      return false;
    }
    String parent = parentOf(path);
    return table.createsChildren(mayExist(parent) ? parent : parentOf(parent), id);
  }

  private boolean mayExist(String path) {
    return table.rulesOfSubtree(path).stream().anyMatch(rule -> !rule.missing.contains(id));
  }

  private static String parentOf(String path) {
    return path.contains(".") ? StringUtils.substringBeforeLast(path, ".") : "";
  }
}
