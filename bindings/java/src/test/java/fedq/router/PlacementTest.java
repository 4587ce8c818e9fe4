package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each queue has all its weight in a sub-cluster of its own, so the home shows the queue. */
class PlacementTest {
  private static final String ALL = "any default etl ml users";
  private static final String MAPPINGS = "'yarn.scheduler.capacity.queue-mappings': ";
  private static final String OVERRIDE =
      "'yarn.scheduler.capacity.queue-mappings-override.enable': 'true', ";
  private static final String JSON = "'yarn.scheduler.capacity.mapping-rule-format': 'json', ";

  @TempDir Path folder;

  /** The root and root.teams create no children. */
  private static String reply(String placement, String rules) {
    String offers =
        Arrays.stream(ALL.split(" "))
            .map(id -> "'" + id + "': {'resources': ['memory-mb'], 'placementRules': true}")
            .collect(Collectors.joining(", "));
    return "{'queues': {'root.default': {'default': 1}, 'root.etl': {'etl': 1},"
        + " 'root.teams.ml': {'ml': 1}, 'root.users.a_dot_b': {'ml': 1}},"
        + " 'other': {'any': 1}, 'parents': {'root.users': {'users': 1}},"
        + " 'rules': [{'parents': ['root.users']}" + rules + "],"
        + " 'placement': [" + placement + "], 'subClusters': {" + offers + "}}";
  }

  private static String group(String ids, String settings) {
    return "{'subClusters': ['" + ids.replace(" ", "', '") + "'], 'settings': {" + settings + "}}";
  }

  private static Draws draws(String reply, String open) throws IOException {
    return new Draws(reply, open).times(50);
  }

  private static Draws with(String settings) throws IOException {
    return draws(reply(group(ALL, settings), ""), ALL);
  }

  private static Draws hidden() throws IOException {
    return draws(reply("", ""), ALL);
  }

  /** Each rule is for anyone, unless it says otherwise. */
  private static String jsonRules(String... rules) {
    String text =
        Arrays.stream(rules)
            .map(rule -> rule.contains("'type'") ? rule : "'type': 'user', 'matches': '*', " + rule)
            .collect(Collectors.joining("}, {", "{'rules': [{", "}]}"));
    return JSON + "'yarn.scheduler.capacity.mapping-rule-json': '" + text.replace("'", "\\'") + "'";
  }

  private StatedPlacement stating(String key, String text) throws IOException {
    Path file = Files.write(folder.resolve("rules.xml"), text.getBytes(UTF_8));
    return new StatedPlacement(Settings.parse("http://a " + key + "=" + file).placement);
  }

  private StatedPlacement stated(String key, String text) throws IOException {
    StatedPlacement placement = stating(key, text);
    assertEquals("[]", placement.read().toString());
    return placement;
  }

  private static String configuration(String... keysAndValues) {
    StringBuilder text = new StringBuilder("<configuration>");
    for (int index = 0; index < keysAndValues.length; index += 2) {
      text.append("<property><name>yarn.scheduler.capacity.").append(keysAndValues[index]);
      text.append("</name><value>").append(keysAndValues[index + 1]).append("</value></property>");
    }
    return text + "</configuration>";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "u:ada:etl | ada | etl",
        "u:ada:etl | bob | default",
        "u:bob:etl , u:ada:teams.ml, u:%user:etl | ada | ml",
        "u:%user:%user | etl | etl",
        "u:%user:%user | ada | default",
        "u:%user:users.%user | ada | users",
        "u:%user:root.users.%user | a.b | ml",
        "u:a.b:etl | a.b | etl",
        "u:%user:teams.%user, u:%user:etl | ada | default",
        "u:%user:%user | teams | default",
        "g:nobody:etl, g:staff:ml | ada | ml",
        "u:%user:%primary_group | ada | etl",
        "u:%user:%secondary_group | ada | ml",
        "u:%user:users.%primary_group.%user | ada | users"
      })
  void followsMappings(String mappings, String user, String home) throws Exception {
    with(MAPPINGS + "'" + mappings + "'").by(user, "etl", "staff", "ml").expect("default", home);
  }

  @Test
  void onlyAnOverrideMovesNamedQueues() throws Exception {
    String mappings = MAPPINGS + "'u:ada:etl, u:bob:%user'";
    with(mappings).by("ada").expect(null, "etl");
    with(mappings).by("ada").expect("root.default", "default");
    with(mappings).by("ada").expect("ml", "ml");
    with(OVERRIDE + mappings).by("ada").expect("ml", "etl");
    with(OVERRIDE + mappings).by("eve").expect("ml", "ml");
    with(OVERRIDE + mappings).by("bob").expect("ml", "default");
    with(OVERRIDE + "'hadoop.version': '3.3.6', " + mappings).by("bob").expect("ml", "ml");
    with("").by("ada").expect("default", "default");
  }

  @Test
  void followsNamesAndTags() throws Exception {
    String names = "'yarn.scheduler.queue-placement-rules.app-name': 'nightly:etl, %application:";
    with(names + "%application'").named("nightly").expect("default", "etl");
    with(names + "%application'").named("ml").expect("default", "ml");
    with("'hadoop.version': '3.3.6', " + names + "ml'").expect("default", "default");

    String mappings = MAPPINGS + "'u:ada:etl, u:hive:ml'";
    String key = "'yarn.resourcemanager.application-tag-based-placement.";
    String byTag = key + "enable': 'true', " + key + "username.whitelist': 'hive', " + mappings;
    with(byTag).by("hive").withTag("userid=ada").expect("default", "etl");
    with(byTag).by("hive").withTag("userid=eve").expect("default", "ml");
    with(byTag).by("bob").withTag("userid=ada").expect("default", "default");
    with(mappings).by("hive").withTag("userid=ada").expect("default", "ml");
  }

  @Test
  void followsJsonRules() throws Exception {
    String rules =
        OVERRIDE
            + jsonRules(
                "'policy': 'specified', 'create': false",
                "'type': 'group', 'matches': 'data', 'policy': 'setDefaultQueue', 'value': 'etl'",
                "'policy': 'primaryGroup', 'parentQueue': 'root.teams'",
                "'type': 'application', 'matches': 'lab', 'policy': 'user', 'parentQueue': 'users'",
                "'policy': 'custom', 'customPlacement': 'root.%user',"
                    + " 'fallbackResult': 'placeDefault'");
    with(rules).expect("etl", "etl");
    with(rules).by("ada", "ml").expect("default", "ml");
    with(rules).by("ada", "ml").expect("root.users.new", "ml");
    with(rules).by("ada", "staff").named("lab").expect("default", "users");
    with(rules).by("ada", "staff", "data").expect("default", "etl");
    with(rules).by("ada", "staff").expect("default", "default");
  }

  @Test
  void eachSubClusterHasItsOwnRules() throws Exception {
    String placement =
        group("etl default", MAPPINGS + "'u:ada:etl'")
            + ", " + group("ml any users", MAPPINGS + "'u:ada:ml'");
    draws(reply(placement, ""), ALL).by("ada").expect("default", "etl ml");
    String rejecting = group("default", jsonRules("'policy': 'reject'"));
    draws(reply(rejecting, ""), "default ml").by("ada").expect("default", "ml");
  }

  @Test
  void whatCannotBeEvaluatedGoesByTheWeightsForAnyQueue() throws Exception {
    hidden().by("ada").expect("default", "any");
    hidden().by("ada").expect("root.default", "default");
    with(MAPPINGS + "'u:ada:etl'").expect("default", "any");
    with(MAPPINGS + "'g:staff:etl'").by("ada").expect("default", "any");
    with(MAPPINGS + "'u:%user:etl'").expect("default", "etl");
    with(MAPPINGS + "'x:ada:etl'").by("ada").expect("default", "any");
    with(jsonRules("'policy': 'newInLaterRelease'")).by("ada").expect("default", "any");
    String file = JSON + "'yarn.scheduler.capacity.mapping-rule-json-file': '/rules.json'";
    with(file).by("ada").expect("etl", "etl");
    with(OVERRIDE + file).by("ada").expect("etl", "any");
    with("'yarn.scheduler.queue-placement-rules': 'com.example.Rule'").expect("etl", "any");
  }

  @Test
  void allowedHoldsForWhatItMayTurnOutToBe() throws Exception {
    String rules =
        ", {'queues': ['root.etl'], 'allowed': ['etl', 'ml']},"
            + " {'queues': ['root.default'], 'allowed': ['default', 'ml']},"
            + " {'queues': ['root.users.a_dot_b'], 'parents': ['root.users'],"
            + " 'allowed': ['users']}";
    String reply = reply(group(ALL, MAPPINGS + "'u:ada:etl'"), rules);
    draws(reply, ALL).by("ada").expired().expect("default", "etl ml");
    draws(reply, "default").by("ada").expectRefusal("default", "a rule moves to \"root.etl\"");
    draws(reply, ALL).expect("default", "ml");
    draws(reply, "any default etl").expect("default", "default etl");
    draws(reply, "any users").expectRefusal("default", "in none of");

    String byUser = reply(group(ALL, MAPPINGS + "'u:%user:users.%user'"), rules);
    draws(byUser, ALL).expect("default", "users");
    draws(byUser, "any default").expectRefusal("default", "in none of");
    draws(reply("", rules), ALL).expect("default", "default ml");
    draws(reply("", rules), "any unseen").expectRefusal("default", "only in \"default\"");
  }

  @Test
  void hiddenRulesAvoidWhereTheDefaultQueueWouldLoseIt() throws Exception {
    for (String hindrance : new String[] {"closed", "maxOfZero", "missing"}) {
      String rules = ", {'queues': ['root.default'], '" + hindrance + "': ['any']}";
      draws(reply("", rules), "any ml").expect("default", "ml");
      draws(reply("", rules), "any").expect("default", "any");
    }
  }

  @Test
  void guessesCauseNoRefusal() throws Exception {
    String rules = ", {'queues': ['root.etl'], 'allowed': ['etl']}";
    String reply =
        reply(group(ALL, MAPPINGS + "'u:ada:etl'"), rules)
            .replace("'ml': {'resources': ['memory-mb'", "'ml': {'resources': ['fpga'");
    draws(reply, ALL).tagged("fpga").expect("default", "ml");
  }

  @Test
  void hiddenRulesAreNoWayAroundAllowed() throws Exception {
    String rules = ", {'queues': ['root.etl'], 'allowed': ['etl']}";
    String partly = reply(group("etl", MAPPINGS + "'u:ada:etl'"), rules);
    draws(partly, ALL).by("ada").expect("default", "etl");
    draws(partly, "any unseen").by("ada").expectRefusal("default", "only in \"etl\"");
    draws(partly, ALL).by("bob").expect("default", "any");
    String overriding = reply(group(ALL, OVERRIDE + MAPPINGS + "'u:ada:etl'"), rules);
    draws(overriding, "unseen").by("ada").expectRefusal("ml", "only in \"etl\"");
    draws(overriding, "unseen").by("bob").expect("ml", "unseen");
  }

  @Test
  void theOperatorStatesHiddenRules() throws Exception {
    String file = configuration("queue-mappings", "u:ada:etl");
    hidden().under(stated("placement", file)).by("ada").expect("default", "etl");
    hidden().under(stated("placement", file)).by("bob").expect("default", "default");
    hidden().under(stated("placement.etl", file)).by("ada").expect("default", "any etl");
    // What a ResourceManager shows is more recent than a copy, unless the copy names it.
    with("").under(stated("placement", file)).by("ada").expect("default", "default");
    with("").under(stated("placement.etl", file)).by("ada").expect("default", "default etl");

    StatedPlacement none = new StatedPlacement(Settings.parse("http://a placement=none").placement);
    none.read();
    hidden().under(none).expect("default", "default");
    String ownClass = "'yarn.scheduler.queue-placement-rules': 'com.example.Rule'";
    with(ownClass).under(none).expect("default", "any");

    String rule = "{'type': 'user', 'matches': '*', 'policy': 'user', 'parentQueue': 'users'}";
    Files.write(folder.resolve("rules.json"), Replies.bytes("{'rules': [" + rule + "]}"));
    file = configuration("mapping-rule-format", "json", "mapping-rule-json-file", "rules.json");
    hidden().under(stated("placement", file)).by("ada").expect("default", "users");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "<configuration>", "<configuration/>", "<html/>"})
  void spoiltFilesAreReportedAndKeepTheirRules(String text) throws Exception {
    StatedPlacement kept = stated("placement", configuration("queue-mappings", "u:ada:etl"));
    StatedPlacement spoilt = stating("placement", text);
    assertTrue(spoilt.read().get(0).contains("rules.xml\" cannot be read"));
    hidden().under(spoilt).by("ada").expect("default", "any");
    assertEquals(1, kept.read().size());
    hidden().under(kept).by("ada").expect("default", "etl");
  }

  @Test
  void followsTheFairSchedulersFile() throws Exception {
    String queues =
        "<allocations><queue name='root'><queue name='etl'/><queue name='users' type='parent'/>"
            + "<queue name='teams'><queue name='ml'/></queue></queue>";
    StatedPlacement stock = stated("placement", queues + "</allocations>");
    hidden().under(stock).by("etl").expect("default", "etl");
    hidden().under(stock).by("etl").expect("teams.ml", "ml");
    hidden().under(stock).by("etl").expect("ml", "any");

    String policy =
        "<queuePlacementPolicy><rule name='specified' create='false'/>"
            + "<rule name='nestedUserQueue'><rule name='primaryGroup' create='false'/></rule>"
            + "<rule name='secondaryGroupExistingQueue'/>"
            + "<rule name='default' queue='teams.ml'/></queuePlacementPolicy></allocations>";
    StatedPlacement own = stated("placement", queues + policy);
    hidden().under(own).by("ada", "staff", "etl").expect("default", "etl");
    hidden().under(own).by("ada", "users").expect("stranger", "users");
    hidden().under(own).by("ada", "staff").expect("default", "ml");
    hidden().under(own).by("ada", "etl").expect("default", "etl");
  }
}
