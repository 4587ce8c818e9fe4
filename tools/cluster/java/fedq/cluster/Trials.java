package fedq.cluster;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.slf4j.LoggerFactory;

/**
 * Runs one trial after another in one JVM, since starting Hadoop costs more than a trial does.
 *
 * <p>The line "start" on standard input begins a trial from the working folder's fleet.json and
 * Hadoop's files on the class path. The lines "settle", "empty" and "fill" call those methods of
 * it. Each is answered by a line of JSON with the containers that each application then holds.
 */
public final class Trials {
  private static final ObjectMapper JSON = new ObjectMapper();

  private Trials() {}

  /** Ends with its input. */
  public static void main(String[] arguments) {
    // Hadoop's threads would keep the process alive.
    try {
      serve(new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8)));
      Runtime.getRuntime().halt(0);
    } catch (Throwable failure) {
      LoggerFactory.getLogger(Trials.class).error("The trial cannot go on", failure);
      Runtime.getRuntime().halt(1);
    }
  }

  private static void serve(BufferedReader orders)
      throws IOException, YarnException, InterruptedException {
    Trial trial = null;
    for (String order = orders.readLine(); order != null; order = orders.readLine()) {
      switch (order) {
        case "start" -> {
          if (trial != null) {
            trial.stop();
          }
          trial = new Trial(JSON.readValue(new File("fleet.json"), Trial.Load.class));
        }
        case "settle" -> trial.settle();
        case "empty" -> trial.empty();
        case "fill" -> trial.fill();
        default -> throw new IllegalArgumentException(order);
      }
      System.out.println(JSON.writeValueAsString(trial.containers()));
    }
  }
}
