package fedq.router;

import java.util.Map;

/** What fedq says of one submitted queue. */
final class Route {
  /** Its path, if it is known. */
  final String queue;

  final Shares shares;
  final Rule rule;

  /** By sub-cluster, how many more applications it accepts, where that is few or it is closed. */
  final Map<String, Long> room;

  /** No sub-cluster that fedq sees has it or creates it. */
  final boolean isUnknown;

  Route(String queue, Shares shares, Rule rule, Map<String, Long> room, boolean isUnknown) {
    this.queue = queue;
    this.shares = shares;
    this.rule = rule;
    this.room = room;
    this.isUnknown = isUnknown;
  }
}
