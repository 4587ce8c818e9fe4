package fedq.router;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** Finds a queue by any name that a scheduler takes for it. */
final class QueueNames {
  private static final String ROOT = "root";

  /** Bounds the search for a parent, whatever name is submitted. */
  private static final int MOST_LEVELS = 64;

  private final Set<String> paths;
  private final Map<String, List<String>> byShortName = new HashMap<>();

  QueueNames(Collection<String> paths) {
    this.paths = new HashSet<>(paths);
    for (String path : this.paths) {
      String name = StringUtils.substringAfterLast(path, ".");
      byShortName.computeIfAbsent(name, key -> new ArrayList<>(1)).add(path);
    }
  }

  /** Takes a path, a path without "root.", or a last name, which several queues may have. */
  List<String> find(String name) {
    for (String path : new String[] {name, ROOT + '.' + name}) {
      if (paths.contains(path)) {
        return Collections.singletonList(path);
      }
    }
    return byShortName.getOrDefault(name, Collections.emptyList());
  }

  /** As a mapping rule names a queue. */
  List<String> findByPathOrLastName(String name) {
    return paths.contains(name)
        ? Collections.singletonList(name)
        : byShortName.getOrDefault(name, Collections.emptyList());
  }

  /** As {@link #find}, for the name or else its nearest ancestor that is found, up to the root. */
  List<String> findAtOrAbove(String name) {
    String ancestor = name;
    List<String> found = find(ancestor);
    for (int level = 0; found.isEmpty() && level < MOST_LEVELS && ancestor.contains("."); level++) {
      ancestor = StringUtils.substringBeforeLast(ancestor, ".");
      found = find(ancestor);
    }
    return found.isEmpty() ? find(ROOT) : found;
  }
}
