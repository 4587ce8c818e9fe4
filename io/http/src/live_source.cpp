#include <cstdlib>

#include "fedq/io/yarn/live.h"

#include "resource_managers.h"

namespace fedq::yarn {
namespace {

class LiveSource final : public Source {
 public:
  LiveSource(std::span<const std::string> urls, const Connection& connection, HaState wanted)
      : managers_(urls, connection, wanted) {}

  Reply begin_poll(const std::stop_token& stop) override { return managers_.find_active(stop); }
  bool has(Topic /*topic*/) const override { return true; }

  Reply get(Topic topic, std::string_view target, const std::stop_token& stop) override {
    Reply reply = managers_.get_json(target, stop);
    // One that has stepped down since the poll began still answers /jmx, as if it had no load.
    if (topic == Topic::kQueueBeans || topic == Topic::kLabelBeans) managers_.confirm_active(stop);
    return reply;
  }

 private:
  ResourceManagers managers_;
};

}  // namespace

std::shared_ptr<Source> live_source(std::span<const std::string> urls, const Connection& connection) {
  return std::make_shared<LiveSource>(urls, connection, HaState::kActive);
}

std::shared_ptr<Source> standby_source(std::span<const std::string> urls, const Connection& connection) {
  return std::make_shared<LiveSource>(urls, connection, HaState::kStandby);
}

std::string read_standby_redirect(std::span<const std::string> urls, const Connection& connection,
                                  const std::stop_token& stop) {
  const std::optional<Url> location =
      ResourceManagers(urls, connection, HaState::kStandby).redirect_of("/ws/v1/cluster/metrics", stop);
  return location ? location->server : "";
}

Reply read_router_info(const std::string& url, const Connection& connection, const std::stop_token& stop) {
  return ResourceManagers({&url, 1}, connection).info_of_first(stop);
}

std::string canonical_url(const std::string& url) {
  Url parts = parse_base_url(url);
  // A host name may end in the dot of the root domain.
  if (const std::size_t port = parts.server.rfind(':'); parts.server[port - 1] == '.')
    parts.server.erase(port - 1, 1);
  return parts.server + parts.path;
}

void use_keytab(const std::filesystem::path& keytab) {
  require_readable(keytab, "keytab");
  for (const auto& [variable, value] :
       {std::pair{"KRB5_CLIENT_KTNAME", "FILE:" + std::filesystem::absolute(keytab).string()},
        {"KRB5CCNAME", "MEMORY:fedq"}}) {
    const char* const current = std::getenv(variable);
    if (current == nullptr || current != value) ::setenv(variable, value.c_str(), 1);
  }
}

}  // namespace fedq::yarn
