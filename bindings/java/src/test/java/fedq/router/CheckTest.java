package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.apache.hadoop.yarn.server.federation.policies.manager.HashBroadcastPolicyManager;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterState;
import org.junit.jupiter.api.Test;

class CheckTest {
  private static void expect(Federation federation, String... starts) {
    List<String> findings = Check.of(federation.configuration).findings;
    assertEquals(starts.length, findings.size(), findings.toString());
    for (int index = 0; index < starts.length; index++) {
      assertTrue(findings.get(index).startsWith(starts[index]), findings.get(index));
    }
  }

  @Test
  void findsWhatOverridesFedqOrIsHiddenFromIt() throws Exception {
    try (FaultyService service = new FaultyService()) {
      Federation federation = new Federation(service.url());
      federation.storePolicy("root.ours", FedqPolicyManager.class);
      federation.register("gone", SubClusterState.SC_LOST);
      expect(federation);
      federation.storePolicy("train", HashBroadcastPolicyManager.class);
      federation.storePolicy("*", HashBroadcastPolicyManager.class);
      federation.register("north", SubClusterState.SC_RUNNING);
      expect(
          federation,
          "A stored policy for \"*\" overrides fedq for every queue.",
          "A stored policy overrides fedq for \"train\".",
          "fedq has no weights for the active \"north\".");
    }
  }

  private static String withIds(int east, int west) {
    return Replies.FLEET
        .replace("'east': {'res", "'east': {'resourceManagerId': " + east + ", 'res")
        .replace("'west': {'res", "'west': {'resourceManagerId': " + west + ", 'res");
  }

  @Test
  void findsSwappedIdsInAnyInstanceButTakesNoRestartForOne() throws Exception {
    try (FaultyService first = new FaultyService();
        FaultyService second = new FaultyService()) {
      Federation federation = new Federation(first.url() + " " + second.url());
      federation.register("east", SubClusterState.SC_RUNNING, 100);
      federation.register("west", SubClusterState.SC_RUNNING, 200);
      first.reply = withIds(200, 100);
      expect(
          federation,
          "fedq's \"east\" is the Router's \"west\".",
          "fedq's \"west\" is the Router's \"east\".");
      first.reply = withIds(100, 300);
      expect(federation);
      federation.register("west", SubClusterState.SC_RUNNING, 100);
      first.reply = withIds(100, 100);
      expect(federation);
    }
  }

  @Test
  void namesWhatOnlyFedqHasWithoutFailing() throws Exception {
    try (FaultyService service = new FaultyService()) {
      service.reply =
          Replies.FLEET.replace("'subClusters': {", "'subClusters': {'lab': {'resources': []},");
      Check check = Check.of(new Federation(service.url()).configuration);
      assertEquals("[]", check.findings.toString());
      assertEquals(
          "[The Router does not know fedq's \"lab\", and sends nothing there.]",
          check.remarks.toString());
    }
  }

  @Test
  void findsFaultsOfTheConfiguration() throws Exception {
    try (FaultyService service = new FaultyService()) {
      service.status = 401;
      expect(new Federation(service.url()), service.url() + "/v1/weights gives no weights");
    }
    try (FaultyService service = new FaultyService()) {
      expect(new Federation(service.url() + " amrm=locality"));
      expect(
          new Federation(service.url() + " placement=target/absent.xml"),
          "The placement rules in \"target/absent.xml\" cannot be read");
      Federation mistyped = new Federation(service.url() + " placement.eats=none");
      assertTrue(Check.of(mistyped.configuration).remarks.toString().contains("placement.eats"));
      expect(
          new Federation(service.url() + " amrm=nearest"),
          "yarn.federation.policy-manager-params: amrm is \"nearest\", not home");
    }
    Federation federation = new Federation("");
    federation.configuration.unset("yarn.federation.policy-manager");
    expect(
        federation,
        "yarn.federation.policy-manager is \"org.apache",
        "yarn.federation.policy-manager-params: it names no address");
  }

  @Test
  void logsEachFindingOnce() throws Exception {
    Federation federation = new Federation("");
    final Log log = new Log();
    StoreCheck check = new StoreCheck(federation.facade);
    federation.storePolicy("train", HashBroadcastPolicyManager.class);
    check.logChanges(Weights.NONE);
    check.logChanges(Weights.NONE);
    federation.storePolicy("train", FedqPolicyManager.class);
    check.logChanges(Weights.NONE);
    check.logChanges(Weights.NONE);
    assertEquals(1, log.linesWith("WARN - A stored policy overrides fedq for \"train\""));
    assertEquals(1, log.linesWith("INFO - Nothing in the state store"));
  }
}
