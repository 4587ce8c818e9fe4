package fedq.router;

import java.util.Map;

/** What fedq says of one queue in one partition. */
final class Route {
  /** Its path, if it is known. */
  final String queue;

  final Shares shares;
  final Rule rule;

  /** By sub-cluster, how many more applications it accepts, where that is few or it is closed. */
  final Map<String, Long> room;

  /** By sub-cluster. Empty for a submission that names its label. */
  final Map<String, String> defaultLabels;

  /** No sub-cluster that fedq sees has it or creates it. */
  final boolean isUnknown;

  Route(
      String queue,
      Shares shares,
      Rule rule,
      Map<String, Long> room,
      Map<String, String> defaultLabels,
      boolean isUnknown) {
    this.queue = queue;
    this.shares = shares;
    this.rule = rule;
    this.room = room;
    this.defaultLabels = defaultLabels;
    this.isUnknown = isUnknown;
  }
}
