#include <algorithm>
#include <cctype>
#include <set>
#include <sstream>

#include <fmt/format.h>

#include "fedq/io/yarn/configuration.h"
#include "fedq/io/yarn/identity.h"
#include "fedq/json/decimal.h"

#include "yarn/replies/reply_document.h"
#include "yarn/replies/reply_parser.h"

namespace fedq::yarn {
namespace {

constexpr std::string_view kClusterIdSetting = "yarn.resourcemanager.cluster-id";

std::optional<std::int64_t> rm_id_in(json::Value info) {
  constexpr std::int64_t kBeforeYarnMs = 1'000'000'000'000;
  const std::optional<std::int64_t> id = json::to_integer(text_of(info, "id"));
  return id > kBeforeYarnMs ? id : std::nullopt;
}

std::string saved_cluster_id(Source& source, const std::stop_token& stop) {
  if (!source.has(Topic::kAllSettings)) return "";
  const ReplyDocument document(source.get(Topic::kAllSettings, "/conf?format=json", stop));
  for (const json::Value entry : values_of(document.root(), "properties")) {
    if (text_of(entry, "key") == kClusterIdSetting)
      return std::string(json::trimmed(text_of(entry, "value")));
  }
  return "";
}

/// A ResourceManager with HA fills in the address of each of its group when it starts.
std::string read_ha_group(Source& source, const std::stop_token& stop) {
  std::istringstream ids(read_setting(source, "yarn.resourcemanager.ha.rm-ids", stop).value_or(""));
  std::set<std::string> addresses;
  for (std::string listed; std::getline(ids, listed, ',');) {
    const std::string_view id = json::trimmed(listed);
    const auto is_plain = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
    };
    if (id.empty() || !std::ranges::all_of(id, is_plain)) continue;
    const auto address = read_setting(source, fmt::format("yarn.resourcemanager.address.{}", id), stop);
    if (address && !address->starts_with("0.0.0.0")) addresses.insert(*address);
  }
  return fmt::format("{}", fmt::join(addresses, ","));
}

}  // namespace

std::optional<std::int64_t> parse_rm_id(const Reply& info) {
  if (info.body.empty()) return std::nullopt;
  return rm_id_in(ReplyDocument(info).unwrapped("clusterInfo"));
}

RmNames read_names(Source& source, const std::stop_token& stop) {
  if (!source.has(Topic::kSettings)) return {.cluster_id = saved_cluster_id(source, stop)};
  return {read_setting(source, kClusterIdSetting, stop).value_or(""), read_ha_group(source, stop)};
}

RouterRoster parse_router_roster(const Reply& info) {
  const ReplyDocument document(info);
  const auto wrappers = members_of(document.root());
  // The name of the wrapper differs between releases.
  const json::Value router =
      wrappers.size() == 1 && wrappers[0].first != "subCluster" ? wrappers[0].second : document.root();
  RouterRoster roster;
  for (const json::Value member : values_of(router, "subCluster")) {
    const std::string id = text_of(member, "subClusterId");
    if (id.empty()) refuse(info, "the reply lists a sub-cluster without a subClusterId");
    roster[id] = text_of(member, "haState") == "ACTIVE" ? rm_id_in(member) : std::nullopt;
  }
  if (roster.empty()) {
    refuse(info,
           "the reply lists no sub-cluster; expected a Router of Hadoop 3.4 or later, with "
           "FederationInterceptorREST in its pipeline");
  }
  return roster;
}

}  // namespace fedq::yarn
