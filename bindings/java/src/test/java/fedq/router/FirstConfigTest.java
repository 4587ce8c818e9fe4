package fedq.router;

import static org.apache.hadoop.yarn.server.federation.store.records.SubClusterState.SC_LOST;
import static org.apache.hadoop.yarn.server.federation.store.records.SubClusterState.SC_RUNNING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.StringWriter;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterInfo;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterState;
import org.apache.hadoop.yarn.util.YarnVersionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FirstConfigTest {
  private final Configuration ofRouter = new YarnConfiguration();
  private final Configuration ofEast = new Configuration(false);
  private volatile int status = 200;
  private HttpServer east;
  private int port;
  private Path file;
  private List<String> notes;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    file = folder.resolve("fedq.json");
    ofRouter.set("yarn.router.webapp.address", "localhost:8089");
    ofEast.set("yarn.resourcemanager.cluster-id", "east");
    east = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    east.createContext(
        "/conf",
        exchange -> {
          StringWriter page = new StringWriter();
          Configuration.dumpConfiguration(ofEast, page);
          exchange.sendResponseHeaders(status, 0);
          exchange.getResponseBody().write(page.toString().getBytes(StandardCharsets.UTF_8));
          exchange.close();
        });
    east.start();
    port = east.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    east.stop(0);
  }

  private SubClusterInfo member(String id, SubClusterState state) {
    String at = "127.0.0.1:" + port;
    return SubClusterInfo.newInstance(SubClusterId.newInstance(id), at, at, at, at, state, 1, "");
  }

  private JsonNode write(SubClusterInfo... members) throws IOException {
    FirstConfig config = new FirstConfig(ofRouter, Arrays.asList(members));
    config.write(file);
    notes = config.notes;
    return new ObjectMapper().readTree(file.toFile());
  }

  @Test
  void listsTheStandbyAndLeavesOutWhatIsLost() throws IOException {
    ofEast.set("yarn.resourcemanager.ha.enabled", "true");
    ofEast.set("yarn.resourcemanager.ha.rm-ids", "a, b");
    ofEast.set("yarn.resourcemanager.webapp.address.a", "127.0.0.2:8088");
    ofEast.set("yarn.resourcemanager.webapp.address.b", "localhost:" + port);
    JsonNode config = write(member("gone", SC_LOST), member("east", SC_RUNNING));
    assertEquals(
        "[{'id':'east','urls':['http://127.0.0.2:8088','http://localhost:" + port + "']}]",
        config.get("subClusters").toString().replace('"', '\''));
    assertTrue(notes.contains("\"gone\" is left out, since it is SC_LOST."), notes.toString());
    assertEquals(
        YarnVersionInfo.getVersion().startsWith("3.3") ? "" : "http://localhost:8089",
        config.path("router").asText());
    assertFalse(config.has("connection"));
  }

  @Test
  void takesTheRegisteredAddressInPlaceOfWildcards() throws IOException {
    ofEast.set("yarn.resourcemanager.webapp.address", "0.0.0.0:" + port);
    ofRouter.set("hadoop.http.authentication.simple.anonymous.allowed", "false");
    JsonNode config = write(member("east", SC_RUNNING));
    assertEquals(
        "[{'id':'east','urls':['http://localhost:" + port + "']}]",
        config.get("subClusters").toString().replace('"', '\''));
    assertEquals(System.getProperty("user.name"), config.at("/connection/user").asText());
  }

  @Test
  void saysWhenItCannotKnowTheStandbys() throws IOException {
    status = 403;
    JsonNode entry = write(member("east", SC_RUNNING)).at("/subClusters/0");
    assertEquals("http://localhost:" + port, entry.at("/urls/0").asText());
    assertTrue(entry.get("description").asText().contains("failover"));
    assertTrue(notes.get(notes.size() - 1).startsWith("\"east\" may have a standby"));
  }

  @Test
  void writesNothingOverAnotherFileOrWithoutMembers() throws IOException {
    assertThrows(IOException.class, () -> write(member("gone", SC_LOST)));
    assertFalse(Files.exists(file));
    Files.write(file, new byte[] {1});
    assertThrows(IOException.class, () -> write(member("east", SC_RUNNING)));
    assertArrayEquals(new byte[] {1}, Files.readAllBytes(file));
  }
}
