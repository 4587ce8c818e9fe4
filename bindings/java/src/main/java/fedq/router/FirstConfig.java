package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.VersionUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterInfo;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** A config for fedq that lists the active members of a federation. */
final class FirstConfig {
  /** What the operator should know before relying on it. */
  final List<String> notes = new ArrayList<>();

  private final ObjectMapper json = new ObjectMapper();
  private final ObjectNode config = json.createObjectNode().put("version", 1);
  private final ObjectNode connection = config.putObject("connection");
  private final WebAccess web;

  FirstConfig(Configuration configuration, Collection<SubClusterInfo> members) throws IOException {
    web = new WebAccess(configuration);
    if (members.stream().noneMatch(member -> member.getState().isActive())) {
      throw new IOException(
          "the state store has no active sub-cluster; run this with the Router's yarn-site.xml");
    }
    if (web.usesKerberos) {
      connection.put("kerberos", true);
    } else if (web.wantsUserName) {
      connection.put("user", UserGroupInformation.getLoginUser().getShortUserName());
    }
    addRouter(configuration);
    ArrayNode list = config.putArray("subClusters");
    members.stream()
        .sorted(Comparator.comparing(member -> member.getSubClusterId().getId()))
        .forEach(member -> addMember(member, list));
  }

  int size() {
    return config.get("subClusters").size();
  }

  /** The certificates to trust go into a file beside it. Neither file may exist. */
  void write(Path file) throws IOException {
    requireNew(file);
    String certificates = web.trustedCertificates();
    if (!certificates.isEmpty()) {
      String name = StringUtils.removeEnd(file.getFileName().toString(), ".json") + "-ca.pem";
      requireNew(file.resolveSibling(name));
      Files.write(file.resolveSibling(name), certificates.getBytes(UTF_8), CREATE_NEW);
      connection.put("caFile", name);
      notes.add(
          Text.plain(name) + " has the certificates that Hadoop trusts. The config needs it.");
    }
    if (connection.size() == 0) {
      config.remove("connection");
    }
    String text = json.writerWithDefaultPrettyPrinter().writeValueAsString(config) + "\n";
    Files.write(file, text.getBytes(UTF_8), CREATE_NEW);
  }

  static void requireNew(Path file) throws IOException {
    if (Files.exists(file, NOFOLLOW_LINKS)) {
      throw new IOException(file + " exists, and is left as it is");
    }
  }

  private void addRouter(Configuration configuration) throws IOException {
    if (VersionUtil.compareVersions(YarnVersionInfo.getVersion(), "3.4") < 0) {
      notes.add("The Router is left out, since it lists its sub-clusters only from Hadoop 3.4.");
      return;
    }
    String key =
        web.usesHttps
            ? YarnConfiguration.ROUTER_WEBAPP_HTTPS_ADDRESS
            : YarnConfiguration.ROUTER_WEBAPP_ADDRESS;
    int usualPort =
        web.usesHttps
            ? YarnConfiguration.DEFAULT_ROUTER_WEBAPP_HTTPS_PORT
            : YarnConfiguration.DEFAULT_ROUTER_WEBAPP_PORT;
    InetSocketAddress address =
        NetUtils.createSocketAddr(configuration.getTrimmed(key, "0.0.0.0"), usualPort, key);
    String host = address.getHostString();
    if (!address.isUnresolved() && address.getAddress().isAnyLocalAddress()) {
      host = InetAddress.getLocalHost().getCanonicalHostName();
      notes.add(key + " names no host, so the Router is taken to run on this one.");
    }
    config.put("router", web.url(host, address.getPort()));
  }

  private void addMember(SubClusterInfo member, ArrayNode list) {
    String id = member.getSubClusterId().getId();
    if (!member.getState().isActive()) {
      notes.add(Text.quoted(id) + " is left out, since it is " + member.getState() + ".");
      return;
    }
    MemberUrls found = new MemberUrls(member, web);
    ObjectNode entry = list.addObject().put("id", id);
    found.urls.forEach(entry.putArray("urls")::add);
    if (!found.doubt.isEmpty()) {
      String advice = "Add the URL of any standby, or fedq loses this sub-cluster at a failover.";
      entry.put("description", advice);
      notes.add(Text.quoted(id) + " may have a standby: " + found.doubt + ". " + advice);
    }
  }
}
