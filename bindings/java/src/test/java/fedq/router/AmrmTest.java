package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.exceptions.YarnException;
import org.apache.hadoop.yarn.server.federation.policies.FederationPolicyUtils;
import org.apache.hadoop.yarn.server.federation.policies.amrmproxy.FederationAMRMProxyPolicy;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterId;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterState;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a NodeManager does with a master's ask, through Hadoop's own loader. */
class AmrmTest {
  private static String askForTwelve(String params) throws YarnException {
    return askForTwelve(new Federation(params));
  }

  private static String askForTwelve(Federation federation) throws YarnException {
    federation.register("gone", SubClusterState.SC_LOST);
    SubClusterId home = SubClusterId.newInstance("east");
    FederationAMRMProxyPolicy policy =
        FederationPolicyUtils.loadAMRMPolicy(
            "train", null, federation.configuration, federation.facade, home);
    ResourceRequest ask =
        ResourceRequest.newInstance(Priority.UNDEFINED, "*", Resource.newInstance(1024, 1), 12);
    Map<String, Integer> containers = new TreeMap<>();
    policy
        .splitResourceRequests(Collections.singletonList(ask), Collections.emptySet())
        .forEach(
            (id, asks) ->
                asks.forEach(one -> containers.put(id.getId(), one.getNumContainers())));
    assertEquals(0, PolicyTest.threadsNamed("fedq"));
    return containers.toString().replace(",", "");
  }

  @ParameterizedTest
  @CsvSource({
    "http://127.0.0.1:1, {east=12}",
    "'', {east=12}",
    "amrm=home, {east=12}",
    "http://127.0.0.1:1 amrm=Broadcast, {east=12 south=12 west=12}",
    "amrm=locality, {east=4 south=4 west=4}",
    "amrm=LocalityMulticastAMRMProxyPolicy, {east=4 south=4 west=4}",
    "amrm=org.apache.hadoop.yarn.server.federation.policies.amrmproxy.BroadcastAMRMProxyPolicy,"
        + " {east=12 south=12 west=12}"
  })
  void asksStayAtHomeUnlessAnotherPolicyIsNamed(String params, String asks) throws YarnException {
    Log log = new Log();
    assertEquals(asks, askForTwelve(params));
    assertEquals(0, log.linesWith("ERROR"));
  }

  @ParameterizedTest
  @CsvSource({"'', SC_UNREGISTERED", "amrm=home, SC_NEW", "amrm=nearest, SC_LOST"})
  void mastersOutliveRestartsOfTheirHome(String params, SubClusterState state)
      throws YarnException {
    Federation federation = new Federation(params);
    federation.register("east", state);
    assertEquals("{east=12}", askForTwelve(federation));
  }

  @ParameterizedTest
  @CsvSource({
    "amrm=nearest, not home",
    "amrm=, not home",
    "amrm=java.lang.String, not home",
    "amrm=AbstractAMRMProxyPolicy, cannot be used",
    "amrm=RejectAMRMProxyPolicy, would fail every application"
  })
  void policiesThatCannotServeFailNoApplication(String params, String words) throws YarnException {
    Log log = new Log();
    assertEquals("{east=12}", askForTwelve(params));
    assertEquals(1, log.linesWith(words));
  }
}
