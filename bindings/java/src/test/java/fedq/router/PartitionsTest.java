package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An application is routed in the partition in which it will run. */
class PartitionsTest {
  private static final String ALL = "east south west";
  private static final String GPU = "yarn.io/gpu";

  /** Only east has GPUs without a label. The label gpu is in east and west, and ssd in all. */
  private static final String REPLY =
      "{'queues': {'root.etl': {'east': 0.8, 'south': 0.1, 'west': 0.1},"
          + "  'root.train': {'east': 0.1, 'south': 0, 'west': 0.9}, 'root.pay': {'east': 1},"
          + "  'root.half': {'east': 0.5, 'south': 0.25, 'west': 0.25}, 'root.plain': {'south': 1},"
          + "  'root.small': {'east': 0.999, 'west': 0.001}},"
          + " 'other': {'east': 1}, 'parents': {'root.users': {'east': 1}},"
          + " 'rules': [{'queues': ['root.pay'], 'allowed': ['east']}, {'parents': ['root.users']},"
          + "  {'queues': ['root.train'], 'inferredNeeds': ['yarn.io/gpu'],"
          + "   'maxOfZero': ['south']}],"
          + " 'defaultLabels': [{'queues': ['root.train'],"
          + "  'labels': {'east': 'gpu', 'south': 'gpu', 'west': 'gpu'}}],"
          + " 'partitions': {"
          + "  '': {'queues': {'root.train': {'east': 0.4, 'south': 0.6}}, 'other': {'east': 1},"
          + "   'parents': {'root.users': {'east': 1}}, 'rules': []},"
          + "  'gpu': {'queues': {'root.etl': {'east': 0.25, 'west': 0.75},"
          + "    'root.half': {'west': 1}, 'root.small': {'east': 0.999, 'west': 0.001}},"
          + "   'other': {'east': 0.3, 'west': 0.7}, 'parents': {'root.users': {'west': 1}},"
          + "   'rules': [{'queues': ['root.half'], 'maxOfZero': ['east']},"
          + "    {'parents': ['root.users'], 'maxOfZero': ['east']}]},"
          + "  'ssd': {'queues': {'root.etl': {'south': 0.9, 'west': 0.1}, 'root.pay': {'west': 1},"
          + "    'root.half': {'east': 0.5, 'south': 0.5}},"
          + "   'parents': {}, 'rules': [{'queues': ['root.pay'], 'allowed': ['west']},"
          + "    {'queues': ['root.half'], 'maxOfZero': ['west']},"
          + "    {'queues': ['root.etl'], 'closed': ['east']}]}},"
          + " 'applicationRoom': {'root.small': {'east': 3}},"
          + " 'subClusters': {"
          + "  'east': {'resources': ['memory-mb', 'yarn.io/gpu'], 'labels': ['gpu', 'ssd'],"
          + "   'partitions': {'gpu': ['memory-mb', 'yarn.io/gpu'], 'ssd': ['memory-mb']}},"
          + "  'south': {'resources': ['memory-mb'], 'labels': ['ssd'],"
          + "   'partitions': {'ssd': ['memory-mb']}},"
          + "  'west': {'resources': ['memory-mb'], 'labels': ['gpu', 'ssd'],"
          + "   'partitions': {'gpu': ['memory-mb', 'yarn.io/gpu'], 'ssd': ['memory-mb']}}}}";

  private static Draws among(String open) throws Exception {
    return new Draws(REPLY, open).times(1000);
  }

  private static Draws among(String open, boolean isCurrent) throws Exception {
    return isCurrent ? among(open) : among(open).expired();
  }

  @Test
  void theLabelPicksTheWeights() throws Exception {
    among(ALL).expect("etl", ALL, 0.8, 0.1, 0.1);
    among(ALL).labelled("gpu").expect("etl", "east west", 0.25, 0.75);
    among(ALL).labelled(" gpu ").expect("etl", "east west", 0.25, 0.75);
    among(ALL).labelled("ssd").expect("etl", "south west", 0.9, 0.1);
    among(ALL).labelled("gpu").expect("stranger", "east west", 0.3, 0.7);
    among(ALL).labelled("gpu").expect("root.users.new", "west");
    among(ALL).labelled("gpu").expired().expect("etl", "east west");
  }

  @Test
  void needsAreSoughtOnTheNodesOfTheDefaultLabel() throws Exception {
    among(ALL).expect("train", "east west", 0.1, 0.9);
    among(ALL).asking(GPU).expect("train", "east west", 0.1, 0.9);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " "})
  void anEmptyLabelIsTheDefaultPartition(String label) throws Exception {
    among(ALL).labelled(label).expect("train", "east south", 0.4, 0.6);
    among(ALL).labelled(label).withMaster("").expect("etl", ALL, 0.8, 0.1, 0.1);
    among("south west").labelled(label).expectRefusal("pay", "only in \"east\"");
    // An empty label of the master alone does not reach its containers.
    among(ALL).withMaster(label).expect("train", "east west", 0.1, 0.9);
  }

  @Test
  void theMastersLabelCountsIfThereIsNoOther() throws Exception {
    among(ALL).withMaster("gpu").expect("etl", "east west", 0.25, 0.75);
    among(ALL).labelled("").withMaster("gpu").expect("etl", "east west", 0.25, 0.75);
    // Its queue's default label is another, and only its master runs on gpu.
    String onSsd = REPLY.replace("['root.train'],  'labels'", "['root.etl'], 'labels'");
    onSsd = onSsd.replace("'gpu', 'south': 'gpu', 'west': 'gpu'", "'ssd', 'west': 'ssd'");
    new Draws(onSsd, ALL).withMaster("gpu").expect("etl", "east west", 8. / 9, 1. / 9);
    among("south").withMaster("ssd").expect("train", "south");
  }

  @Test
  void bothLabelsMustBeUsable() throws Exception {
    among(ALL).labelled("gpu").withMaster("ssd").expect("etl", "east west", 0.25, 0.75);
    among(ALL).labelled("ssd").withMaster("gpu").expect("etl", "west");
    among(ALL).labelled("ssd").withMaster("gpu").expectRefusal("half", "can use the label \"gpu\"");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void itGoesWhereItsQueueMayUseTheLabel(boolean isCurrent) throws Exception {
    for (String queue : new String[] {"half", "root.users.new"}) {
      among(ALL, isCurrent).labelled("gpu").expect(queue, "west");
      among("east north", isCurrent).labelled("gpu").expect(queue, "north");
    }
    among("east north west", isCurrent).labelled("gpu").expect("plain", "north");
    among("south west", isCurrent).expect("train", "west");
  }

  @Test
  void itIsRefusedWhileItsOnlyPlaceIsAway() throws Exception {
    among("east south").labelled("gpu").expectRefusal("half", "can use the label \"gpu\"");
    among("south").expectRefusal("train", "can use its default label");
    among("east south").labelled("gpu").expired().expect("half", "east");
    // Where it has no place at all, the ResourceManager says why.
    among(ALL).labelled("gpu").expect("plain", "east west");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void allowedHoldsInEveryPartition(boolean isCurrent) throws Exception {
    among("east north west", isCurrent).labelled("gpu").expect("pay", "east");
    among("north west", isCurrent).labelled("gpu").expectRefusal("pay", "only in \"east\"");
    among(ALL, isCurrent).labelled("unheard").expect("pay", "east");
    among(ALL, isCurrent).labelled("ssd").expect("pay", "west");
  }

  @Test
  void burstsAreCountedAcrossPartitions() throws Exception {
    Draws draws = among(ALL);
    assertEquals(2, draws.count("small", 2).get("east"));
    assertEquals(1, draws.labelled("gpu").count("small", 20).get("east"));
  }

  @Test
  void shareableNodesMeetTheNeedsOfUnlabelledWork() throws Exception {
    among(ALL).tagged(GPU).expect("etl", "east");
    String shared = REPLY.replace("'west': {'res", "'west': {'shareable': ['gpu'], 'res");
    new Draws(shared, ALL).tagged(GPU).expect("etl", "east west", 8. / 9, 1. / 9);
  }
}
