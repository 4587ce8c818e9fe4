package fedq.router;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.yarn.conf.HAUtil;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.federation.store.records.SubClusterInfo;

/**
 * The web addresses of one sub-cluster's ResourceManagers. The state store has only the IP address
 * of the active one. Its own settings have the standbys, and the host names that TLS and Kerberos
 * need.
 */
final class MemberUrls {
  final Set<String> urls = new LinkedHashSet<>();

  /** Why a standby may be missing. Empty if none is. */
  String doubt = "";

  private final WebAccess web;
  private final InetSocketAddress active;
  private boolean hasActive;

  MemberUrls(SubClusterInfo member, WebAccess web) {
    this.web = web;
    active = parse(member.getRMWebServiceAddress());
    String host =
        active.isUnresolved() ? active.getHostString() : active.getAddress().getCanonicalHostName();
    String registered = web.url(host, active.getPort());
    try {
      addAll(member.getSubClusterId().getId(), web.readSettings(registered));
    } catch (IOException | IllegalArgumentException fault) {
      doubt = registered + "/conf cannot be used: " + Text.plain(fault.toString());
    }
    if (!hasActive) {
      urls.add(registered);
    }
  }

  private void addAll(String id, Configuration settings) throws IOException {
    String own = settings.getTrimmed(YarnConfiguration.RM_CLUSTER_ID, "");
    if (!own.equals(id)) {
      throw new IOException("its " + YarnConfiguration.RM_CLUSTER_ID + " is " + Text.quoted(own));
    }
    String key =
        web.usesHttps
            ? YarnConfiguration.RM_WEBAPP_HTTPS_ADDRESS
            : YarnConfiguration.RM_WEBAPP_ADDRESS;
    Collection<String> group =
        HAUtil.isHAEnabled(settings)
            ? settings.getTrimmedStringCollection(YarnConfiguration.RM_HA_IDS)
            : Collections.singleton("");
    // With HA, a ResourceManager fills in these keys for its whole group when it starts.
    for (String rm : group) {
      String ownKey = HAUtil.addSuffix(key, rm);
      if (!add(settings.getTrimmed(ownKey, "")) && group.size() > 1) {
        doubt = "its " + Text.plain(ownKey) + " names no host";
      }
    }
  }

  private boolean add(String setting) {
    if (setting.isEmpty()) {
      return false;
    }
    InetSocketAddress address = parse(setting);
    if (!address.isUnresolved() && address.getAddress().isAnyLocalAddress()) {
      return false;
    }
    hasActive |= address.equals(active);
    return urls.add(web.url(address.getHostString(), address.getPort()));
  }

  /** The state store writes an IPv6 address without brackets. */
  private static InetSocketAddress parse(String address) {
    String host = StringUtils.substringBeforeLast(address, ":");
    boolean isBare = host.contains(":") && !StringUtils.containsAny(host, "[/");
    return NetUtils.createSocketAddr(
        isBare ? "[" + host + "]" + address.substring(host.length()) : address);
  }
}
