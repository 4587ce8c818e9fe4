package fedq.router;

import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/** How one sub-cluster's scheduler chooses a submission's queue. */
interface Placement {
  /** After a parent's path, it stands for any queue below that. */
  String ANY_BELOW = ".*";

  Placement NONE = (request, queues) -> Optional.of(Collections.singleton(request.queue));

  /** Rules that cannot be read. As on stock settings, they leave a named queue alone. */
  Placement HIDDEN =
      (request, queues) -> request.namesQueue() ? NONE.queuesOf(request, queues) : Optional.empty();

  /** Rules that cannot be read, and that see every submission. */
  Placement OVERRIDING = (request, queues) -> Optional.empty();

  /**
   * The queues in which it may end up: one if all is known, and none if it will be rejected. There
   * is no such set if the rules are unknown.
   */
  Optional<Set<String>> queuesOf(Request request, Queues queues);
}
