package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.commons.io.IOUtils;
import org.junit.jupiter.api.Test;

/** A real reply of a service that knows no partitions and no placement rules. */
class EarlierServiceTest {
  private static Draws draws() throws Exception {
    String reply = IOUtils.resourceToString("/written-by-15d8a4b/weights.json", UTF_8);
    return new Draws(reply, "east west").times(2000);
  }

  @Test
  void routesAsThatReleaseDid() throws Exception {
    for (String label : new String[] {null, "", "fast"}) {
      draws().labelled(label).expect("etl", "east west", 0.7475, 0.2525);
      draws().labelled(label).expect("pay", "west");
      draws().labelled(label).expect("train", "east");
      draws().labelled(label).expect("root.users.new", "east");
      draws().labelled(label).expect("default", "east");
      draws().labelled(label).expectRefusal("banned", "in none of");
    }
  }
}
