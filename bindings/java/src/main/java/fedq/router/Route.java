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

  Route(String queue, Shares shares, Rule rule, Map<String, Long> room) {
    this.queue = queue;
    this.shares = shares;
    this.rule = rule;
    this.room = room;
  }
}
