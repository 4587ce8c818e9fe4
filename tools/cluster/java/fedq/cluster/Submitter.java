package fedq.cluster;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.security.PrivilegedExceptionAction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.client.ClientRMProxy;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.exceptions.YarnException;

/** A client of the Router. It answers each line of JSON, an order, with one that has its fate. */
public final class Submitter {
  /** A connection speaks for the user who made it. */
  private final Map<String, ApplicationClientProtocol> routers = new HashMap<>();

  private Submitter() {}

  /** Hadoop's configuration comes from the class path. */
  public static void main(String[] arguments) throws IOException, InterruptedException {
    var submitter = new Submitter();
    var orders = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = orders.readLine(); line != null; line = orders.readLine()) {
      System.out.write(Json.MAPPER.writeValueAsBytes(submitter.submit(line)));
      System.out.println();
    }
  }

  private Map<String, Object> submit(String line) throws IOException, InterruptedException {
    Order order = Json.MAPPER.readValue(line, Order.class);
    Fleet.Application wish = order.application;
    var router = routerFor(wish == null ? UserGroupInformation.getLoginUser() : wish.submitter());
    try {
      var id = router.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
      if (wish == null) {
        return Map.of("id", id.toString());
      }
      var submission = wish.submission(id, order.name);
      setLabels(order, submission);
      submission.setApplicationType(Order.APPLICATION_TYPE);
      submission.getAMContainerSpec().setEnvironment(Map.of(Order.VARIABLE, line));
      long start = System.nanoTime();
      router.submitApplication(SubmitApplicationRequest.newInstance(submission));
      return Map.of("id", id.toString(), "seconds", (System.nanoTime() - start) / 1e9);
    } catch (IOException | YarnException refusal) {
      return Map.of("error", refusal.toString().lines().findFirst().orElseThrow());
    }
  }

  private static void setLabels(Order order, ApplicationSubmissionContext submission) {
    if (order.label != null) {
      submission.setNodeLabelExpression(order.label);
    }
    if (order.masterLabel != null) {
      var master =
          ResourceRequest.newInstance(
              Priority.UNDEFINED, ResourceRequest.ANY, submission.getResource(), 1);
      master.setNodeLabelExpression(order.masterLabel);
      submission.setAMContainerResourceRequests(List.of(master));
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
