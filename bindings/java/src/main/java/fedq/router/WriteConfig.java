package fedq.router;

import java.io.IOException;
import java.nio.file.Path;
import java.nio.file.Paths;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.utils.FederationStateStoreFacade;

/** {@code yarn fedq.router.WriteConfig FILE} writes fedq's first config from the state store. */
public final class WriteConfig {
  private WriteConfig() {}

  /** Exits with 1 if it has written no config. */
  public static void main(String[] arguments) {
    if (arguments.length != 1 || arguments[0].isEmpty() || arguments[0].startsWith("-")) {
      System.err.println(
          "This takes the name of a new file, such as fedq.json. It reads the Router's"
              + " yarn-site.xml.");
      System.exit(2);
    }
    try {
      write(Paths.get(arguments[0]));
    } catch (IOException | YarnException | RuntimeException fault) {
      String cause = fault.getClass() == IOException.class ? fault.getMessage() : fault.toString();
      System.err.println("No config was written: " + Text.plain(cause));
      System.exit(1);
    }
    // A state store leaves threads behind.
    System.exit(0);
  }

  private static void write(Path file) throws IOException, YarnException {
    FirstConfig.requireNew(file);
    // This comes first: the state store sees yarn-site.xml only once this class is loaded.
    YarnConfiguration configuration = new YarnConfiguration();
    FederationStateStoreFacade store = FederationStateStoreFacade.getInstance();
    FirstConfig config = new FirstConfig(configuration, store.getSubClusters(false).values());
    config.write(file);
    config.notes.forEach(System.out::println);
    System.out.printf(
        "%s lists %d sub-cluster%s. Try it with fedq audit --config %1$s%n",
        Text.plain(file.toString()), config.size(), config.size() == 1 ? "" : "s");
  }
}
