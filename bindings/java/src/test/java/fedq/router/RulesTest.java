package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Where an application goes when its weights do not settle it. */
class RulesTest {
  private static final String ALL = "east south west";
  private static final String GPU = "yarn.io/gpu";

  private static Draws among(String open) throws Exception {
    return new Draws(Replies.RULED, open);
  }

  private static Draws among(String open, boolean isCurrent) throws Exception {
    return isCurrent ? among(open) : among(open).expired();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void allowedAlwaysHolds(boolean isCurrent) throws Exception {
    for (String name : new String[] {"root.pay.cards", "pay.cards", "cards", "root.pay.unknown"}) {
      among("east north south west", isCurrent).expect(name, "east");
      among("north south west", isCurrent).expectRefusal(name, "only in \"east\"");
    }
    for (String name : new String[] {"lost", "root.gone", "gone", "root.gone.child"}) {
      among(ALL, isCurrent).expectRefusal(name, "only in \"north\"");
      among("east far north", isCurrent).expect(name, "north");
    }
    among("east north", isCurrent).expectRefusal("banned", "in none of");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void newChildrenStayWhereTheirParentIsAllowed(boolean isCurrent) throws Exception {
    among(ALL, isCurrent).expect("root.users.new", "south");
    among("east west", isCurrent).expect("users.team.new", "west");
    among("east north", isCurrent).expectRefusal("root.users.new", "only in \"south\", \"west\"");
  }

  @Test
  void sharedShortNamesAvoidWhereTheyMeanForbiddenQueues() throws Exception {
    among(ALL).expect("twin", "east west", 2. / 3, 1. / 3);
    among(ALL).expired().expect("twin", "east west");
    among("north south").expectRefusal("twin", "in none of");
  }

  @ParameterizedTest
  @ValueSource(strings = {"needs", "inferredNeeds"})
  void sharedShortNamesKeepTheNeedsOfAllTheirQueues(String kind) throws Exception {
    String one =
        Replies.RULED
            .replace("'allowed': ['east'], 'missing': ['west']", "'needs': ['yarn.io/gpu']")
            .replace("'missing': ['east', 'south']", "'missing': ['east']");
    new Draws(one, ALL).expect("twin", ALL, 0.5, 0.25, 0.25);
    String both = one.replace("'missing': ['east']", "'" + kind + "': ['yarn.io/gpu', 'tpu']");
    new Draws(both, ALL).expect("twin", "east south", 2. / 3, 1. / 3);
    new Draws(both, ALL).expired().expect("twin", "east south");
  }

  @Test
  void unknownQueuesAreSoughtWhereFedqCannotSee() throws Exception {
    among("east north west").expect("root.stranger", "north");
    among("east north west").expired().expect("root.stranger", "east north west");
    among(ALL).expect("root.stranger", ALL, 0.5, 0.25, 0.25);
    for (String name : new String[] {"", "default"}) {
      among("east north west").expect(name, "east west", 2. / 3, 1. / 3);
    }
    among("north south").expect("root.users.new", "south");
    new Draws(Replies.FLEET, "north south").expect("root.users.new", "south");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "default", "root.default"})
  void theDefaultQueueKeepsItsAllowedWhileOutOfSight(String name) throws Exception {
    String reply = Replies.RULED.replace("root.gone", "root.default");
    new Draws(reply, "east north").expect(name, "north");
    new Draws(reply, ALL).expectRefusal(name, "only in \"north\"");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void statedNeedsRefuseAndInferredOnesOnlyRank(boolean isCurrent) throws Exception {
    for (String name : new String[] {"train", "guessed"}) {
      among("north south west", isCurrent).expect(name, "south");
      among("north west", isCurrent).expect(name, "north");
    }
    among("west", isCurrent).expectRefusal("train", "only where there is \"yarn.io/gpu\"");
    among("west", isCurrent).expect("guessed", "west");
  }

  @Test
  void needsThatNobodyMeetsHoldWhileThatIsKnown() throws Exception {
    among(ALL).expectRefusal("fpga", "only where there is \"fpga\"");
    among(ALL).expired().expect("fpga", ALL);
    among("east north").expect("fpga", "north");
  }

  @Test
  void whatRejectsComesLast() throws Exception {
    among(ALL).expect("shut", "west");
    among("east north south").expect("shut", "north");
    among("east south").expect("shut", "east");
    among(ALL).expect("idle", "south west");
    among("east north south").expect("idle", "north");
  }

  @Test
  void waitingWhereTheNeedIsMetBeatsGoingWithout() throws Exception {
    among(ALL).expect("busy", "south");
    among("east west").expect("busy", "west");
  }

  @Test
  void expiryForgetsWhatWasClosedButNotWhatWasMissing() throws Exception {
    among(ALL).expect("stopped", "west");
    among(ALL).expired().expect("stopped", ALL);
    among(ALL).expired().expect("shut", "east");
    among("east north").expired().expect("etl", "east north");
  }

  @Test
  void drainingOrEmptySubClustersAreLastResorts() throws Exception {
    String draining = Replies.RULED.replace("'west': {'res", "'west': {'draining': true, 'res");
    new Draws(draining, ALL).expect("idle", "south");
    new Draws(draining, ALL).expired().expect("etl", "east south");
    new Draws(draining, "east west").expect("idle", "west");
    String empty = Replies.RULED.replace("'resources': ['memory-mb'],", "'resources': [],");
    new Draws(empty, ALL).expect("idle", "south");
    new Draws(empty, "west").expect("train", "west");
  }

  @Test
  void tagsComeBeforeWeights() throws Exception {
    among(ALL).tagged(GPU).expect("etl", "east south", 0.25, 0.75);
    among(ALL).tagged("gpu").expired().expect("etl", "east south");
    among(ALL).tagged("scratch").expect("etl", "south");
    among(ALL).tagged(GPU).expect("capped", "south");
    among(ALL).tagged("tpu").expect("train", "west");
    among(ALL).tagged("gpuu").expectRefusal("etl", "only where there is \"gpuu\"");
  }

  @Test
  void tagsWorkWithLabels() throws Exception {
    among(ALL).labelled("fast").tagged(GPU).expect("etl", "south");
    among(ALL).labelled("fast").asking(GPU).expect("etl", "south");
    among(ALL).labelled("fast").tagged("tpu").expect("etl", "west");
    // Its other containers may ask for nodes without the label.
    among("east west").labelled("fast").tagged(GPU).expect("etl", "east");
  }

  @Test
  void tagsNeverOverrideAllowed() throws Exception {
    among(ALL).tagged("scratch").expectRefusal("cards", "\"Scratch\", not in \"east\"");
    among(ALL).tagged("scratch").expired().expect("cards", "east");
  }

  @Test
  void burstsStopAtTheApplicationLimit() throws Exception {
    Draws draws = among(ALL);
    assertEquals(3, draws.count("small", 50).get("east"));
    draws.pollAfter(65);
    assertNull(draws.count("root.small", 50).get("east"));
    draws.pollAfter(1);
    assertEquals(3, draws.count("small", 50).get("east"));

    assertEquals("{east=2, south=5}", draws.count("tiny", 7).toString());
    assertEquals("{east=10, south=10}", draws.count("tiny", 20).toString());
  }
}
