package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** Replies of the service, written with single quotes. */
final class Replies {
  /** As a service without rules sends it. */
  static final String FLEET =
      "{'version': 1, 'ageSeconds': 0, 'newInLaterRelease': [],"
          + " 'queues': {"
          + "  'root.ml.train': {'east': 0.75, 'south': 0.25, 'west': 0},"
          + "  'root.etl': {'east': 0.2, 'south': 0.3, 'west': 0.5},"
          + "  'root.a.twin': {'east': 1}, 'root.b.twin': {'south': 1},"
          + "  'root.c.(self)': {'west': 1}, 'root.c.été': {'south': 1},"
          + "  'root.users.known': {'east': 1}},"
          + " 'unroutable': ['root.stuck'],"
          + " 'parents': {'root.users': {'south': 1}},"
          + " 'other': {'west': 1},"
          + " 'subClusters': {"
          + "  'east': {'resources': ['memory-mb', 'yarn.io/gpu'], 'labels': ['fast']},"
          + "  'south': {'resources': ['memory-mb', 'yarn.io/gpu', 'scratch']},"
          + "  'west': {'resources': ['memory-mb', 'scratch'], 'labels': []}}}";

  /** Only east and south have GPUs, and fedq cannot see north. */
  static final String RULED =
      "{'version': 1, 'dataAgeSeconds': 5.5,"
          + " 'queues': {"
          + "  'root.etl': {'east': 0.000001, 'south': 0.000003, 'west': 0.999996},"
          + "  'root.pay.cards': {'east': 1}, 'root.ml.train': {'east': 0.75, 'south': 0.25},"
          + "  'root.ml.guessed': {'east': 0.75, 'south': 0.25}, 'root.stopped': {'west': 1},"
          + "  'root.capped': {'east': 0.9, 'south': 0.05, 'west': 0.05},"
          + "  'root.a.twin': {'east': 1}, 'root.b.twin': {'west': 1},"
          + "  'root.small': {'east': 0.98, 'south': 0.01, 'west': 0.01},"
          + "  'root.tiny': {'east': 0.99, 'south': 0.01}},"
          + " 'unroutable': ['root.lost', 'root.banned', 'root.shut', 'root.fpga', 'root.idle',"
          + "  'root.busy'],"
          + " 'parents': {'root.users': {'south': 1}},"
          + " 'other': {'east': 0.5, 'south': 0.25, 'west': 0.25},"
          + " 'rules': ["
          + "  {'queues': ['root.pay.cards'], 'parents': ['root.pay'], 'allowed': ['east']},"
          + "  {'queues': ['root.lost'], 'parents': ['root.gone'], 'allowed': ['north']},"
          + "  {'queues': ['root.banned'], 'allowed': []},"
          + "  {'queues': ['root.ml.train'], 'needs': ['yarn.io/gpu']},"
          + "  {'queues': ['root.ml.guessed'], 'inferredNeeds': ['yarn.io/gpu']},"
          + "  {'queues': ['root.fpga'], 'needs': ['fpga']},"
          + "  {'queues': ['root.stopped'], 'closed': ['east'], 'maxOfZero': ['south']},"
          + "  {'queues': ['root.shut'], 'inferredNeeds': ['yarn.io/gpu'],"
          + "   'closed': ['east'], 'missing': ['south']},"
          + "  {'queues': ['root.idle'], 'closed': ['south', 'west'], 'maxOfZero': ['east']},"
          + "  {'queues': ['root.busy'], 'inferredNeeds': ['yarn.io/gpu'],"
          + "   'closed': ['east', 'south']},"
          + "  {'queues': ['root.capped'], 'denied': {'yarn.io/gpu': ['east']}},"
          + "  {'queues': ['root.a.twin'], 'allowed': ['east'], 'missing': ['west']},"
          + "  {'queues': ['root.b.twin'], 'missing': ['east', 'south']},"
          + "  {'parents': ['root.users'], 'allowed': ['south', 'west'], 'missing': ['west']}],"
          + " 'applicationRoom': {'root.small': {'east': 3}, 'root.tiny': {'east': 2, 'south': 5},"
          + "  'root.busy': {'south': 1000}},"
          + " 'subClusters': {"
          + "  'east': {'resources': ['memory-mb', 'yarn.io/gpu'], 'labels': ['fast'],"
          + "   'partitions': {'fast': ['memory-mb']}},"
          + "  'south': {'resources': ['memory-mb', 'yarn.io/gpu', 'Scratch'], 'labels': ['fast'],"
          + "   'partitions': {'fast': ['memory-mb', 'yarn.io/gpu']}},"
          + "  'west': {'resources': ['memory-mb'], 'labels': ['fast'],"
          + "   'partitions': {'fast': ['memory-mb', 'tpu']}}}}";

  private Replies() {}

  static List<String> sharesOf(Weights weights, String queue) {
    String name = Request.ofReservation(queue).queue;
    return weights.topLevel.routeOf(name, Collections.emptyList()).shares.subClusters();
  }

  static String allTo(String subCluster) {
    return FLEET.replace("'other': {'west': 1}", "'other': {'" + subCluster + "': 1}");
  }

  static byte[] bytes(String reply) {
    return reply.replace('\'', '"').getBytes(UTF_8);
  }

  static Weights read(String reply) throws IOException {
    return Weights.read(new ByteArrayInputStream(bytes(reply)));
  }
}
