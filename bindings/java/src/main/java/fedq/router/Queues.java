package fedq.router;

/** One sub-cluster's queues, as its placement rules see them. */
interface Queues {
  /** The path that the scheduler takes the name for, or null. The queue need not exist. */
  String pathOf(String name);

  /** As a leaf or as a parent. */
  Answer has(String path);

  boolean isParent(String path);

  /** Whether a rule that gives this name may have the queue created. */
  boolean creates(String name);
}
