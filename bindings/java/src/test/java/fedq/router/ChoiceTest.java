package fedq.router;

import org.junit.jupiter.api.Test;

/** By weights alone, in a reply that has no rules. */
class ChoiceTest {
  private static final String ALL = "east south west";
  private static final String GPU = "yarn.io/gpu";

  private static Draws among(String open) throws Exception {
    return new Draws(Replies.FLEET, open);
  }

  @Test
  void drawsInProportion() throws Exception {
    among(ALL).expect("etl", ALL, 0.2, 0.3, 0.5);
    among(ALL).expect("train", "east south", 0.75, 0.25);
  }

  @Test
  void sharesOutTheWeightOfWhatIsClosed() throws Exception {
    among("east south").expect("etl", "east south", 0.4, 0.6);
  }

  @Test
  void avoidsWhatLacksResourcesOrLabels() throws Exception {
    among(ALL).asking(GPU).expect("etl", "east south", 0.4, 0.6);
    among(ALL).asking(GPU, "scratch").expect("etl", "south", 1);
    among(ALL).labelled("fast").expect("etl", "east south", 0.4, 0.6);
    among(ALL).labelled("slow").expect("etl", "south", 1);
  }

  @Test
  void needsComeBeforeWeights() throws Exception {
    among(ALL).asking(GPU).expect("root.c", "east south", 0.5, 0.5);
  }

  @Test
  void whatNobodyHasIsLeftToTheResourceManager() throws Exception {
    new Draws(Replies.RULED, ALL).asking("fpga", GPU).expect("etl", "east south", 0.25, 0.75);
    // This reply does not say what the labelled nodes of east have.
    among(ALL).asking("fpga", GPU).expect("etl", "east", 1);
    among(ALL).expect("stuck", ALL, 1. / 3, 1. / 3, 1. / 3);
  }

  @Test
  void whatFedqCannotSeeIsTheLastResort() throws Exception {
    among("east north west").expect("train", "east", 1);
    among("north west").expect("train", "north", 1);
    among("sc1 sc2").expect("train", "sc1 sc2", 0.5, 0.5);
  }

  @Test
  void neverFallsBackOnSubClustersWithoutGpus() throws Exception {
    among("west").expectRefusal("train", "\"train\" only in \"east\", \"south\"");
    among("west").asking(GPU).expectRefusal("etl", "only where there is \"yarn.io/gpu\"");
  }

  @Test
  void uniformChoiceHeedsNeedsAndNeverRefuses() throws Exception {
    among(ALL).expired().expect("etl", ALL, 1. / 3, 1. / 3, 1. / 3);
    among(ALL).asking(GPU).expired().expect("etl", "east south", 0.5, 0.5);
    among("west").asking(GPU).expired().expect("etl", "west", 1);
  }
}
