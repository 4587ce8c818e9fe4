#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "fedq/io/yarn/source.h"

#include "http_client.h"

namespace fedq::yarn {

enum class HaState : std::uint8_t { kActive, kStandby };

/// One sub-cluster's ResourceManagers, of which at most one is active. Failures are `ClusterError`s. Used by
/// one thread at a time.
class ResourceManagers {
 public:
  /// With `kStandby`, a standby takes the place of the active one in all that follows.
  ResourceManagers(std::span<const std::string> urls, const Connection& connection,
                   HaState wanted = HaState::kActive);

  /// The cluster info at the first URL, whatever its state.
  Reply info_of_first(const std::stop_token& stop);

  /// Asks the one that was active last, or else all others at once. Returns the active one's cluster info.
  /// Throws an `OnlyStandby` if it finds none but a standby.
  Reply find_active(const std::stop_token& stop);
  /// Throws unless the one that was found is active still.
  void confirm_active(const std::stop_token& stop);

  /// These go to the one that was found active. A redirect is followed only within it.
  HttpResponse send(const HttpRequest& request, const std::stop_token& stop);
  /// Throws unless the answer is a success and looks like JSON.
  Reply get_json(std::string_view target, const std::stop_token& stop);
  /// Where the answer leads. It is not followed.
  std::optional<Url> redirect_of(std::string_view target, const std::stop_token& stop);

 private:
  HttpClient& active(const std::stop_token& stop);
  HttpResponse send_to(HttpClient& client, HttpRequest request, const std::stop_token& stop) const;
  Reply get_json_from(HttpClient& client, std::string_view target, const std::stop_token& stop) const;
  Reply info_if_active(HttpClient& client, const std::stop_token& stop) const;
  const HttpClient* owner_of(const Url& url) const;

  Connection connection_;
  HaState wanted_;
  std::vector<HttpClient> clients_;
  HttpClient* active_ = nullptr;
};

}  // namespace fedq::yarn
