package fedq.cluster;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;

/** What to submit through the Router. With no application, it only asks for an id. */
final class Order extends Json {
  static final String APPLICATION_TYPE = "simulated";

  /** The order travels in the master's environment, which leaves the tags to the user. */
  static final String VARIABLE = "SIMULATED_ORDER";

  Fleet.Application application;
  String name;
  int seconds;

  /** In place of the application's own. Unlike that, it may be empty. */
  String label;

  String masterLabel;

  static Order of(ApplicationSubmissionContext submission) {
    try {
      String line = submission.getAMContainerSpec().getEnvironment().get(VARIABLE);
      return MAPPER.readValue(line, Order.class);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
