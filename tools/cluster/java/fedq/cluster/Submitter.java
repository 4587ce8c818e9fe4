package fedq.cluster;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A client of the Router. It answers each line of JSON, an order, with one that has its fate. */
public final class Submitter {
  static final String APPLICATION_TYPE = "simulated";

  private static final String ORDER_VARIABLE = "SIMULATED_ORDER";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** With no application, it only asks for an id. */
  record Order(Fleet.Application application, String name, int seconds) {
    /** The order travels in the master's environment, which leaves the tags to the user. */
    static Order of(ApplicationSubmissionContext submission) {
      try {
        String line = submission.getAMContainerSpec().getEnvironment().get(ORDER_VARIABLE);
        return JSON.readValue(line, Order.class);
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  /** A connection speaks for the user who made it. */
  private final Map<String, ApplicationClientProtocol> routers = new HashMap<>();

  private Submitter() {}

  /** Hadoop's configuration comes from the class path. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    var submitter = new Submitter();
    var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = orders.readLine(); line != null; line = orders.readLine()) {
      System.out.write(JSON.writeValueAsBytes(submitter.submit(line)));
      System.out.println();
    }
  }

  private Map<String, Object> submit(String line) throws IOException, InterruptedException {
    Order order = JSON.readValue(line, Order.class);
    Fleet.Application wish = order.application();
    var router = routerFor(wish == null ? UserGroupInformation.getLoginUser() : wish.submitter());
    try {
      var id = router.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
      if (wish == null) {
        return Map.of("id", id.toString());
      }
      var submission = wish.submission(id, order.name());
      submission.setApplicationType(APPLICATION_TYPE);
      submission.getAMContainerSpec().setEnvironment(Map.of(ORDER_VARIABLE, line));
      long start = System.nanoTime();
      router.submitApplication(SubmitApplicationRequest.newInstance(submission));
      return Map.of("id", id.toString(), "seconds", (System.nanoTime() - start) / 1e9);
    } catch (IOException | YarnException refusal) {
      return Map.of("error", refusal.toString().lines().findFirst().orElseThrow());
    }
  }

  private ApplicationClientProtocol routerFor(UserGroupInformation user)
      throws IOException, InterruptedException {
    if (!routers.containsKey(user.getUserName())) {
      PrivilegedExceptionAction<ApplicationClientProtocol> connect =
          () ->
              ClientRMProxy.createRMProxy(new YarnConfiguration(), ApplicationClientProtocol.class);
      routers.put(user.getUserName(), user.doAs(connect));
    }
    return routers.get(user.getUserName());
  }
}
