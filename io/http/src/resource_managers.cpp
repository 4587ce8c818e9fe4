#include "resource_managers.h"

#include <algorithm>
#include <future>
#include <utility>

#include <fmt/format.h>

#include "fedq/io/yarn/identity.h"
#include "fedq/json/document.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {
namespace {

constexpr std::string_view kInfoTarget = "/ws/v1/cluster/info";
constexpr int kMostRedirects = 5;
constexpr std::size_t kMostUrls = 16;

std::string origin_of(const HttpClient& client, std::string_view target) {
  return client.base() + printable(target.substr(0, target.find('?')));
}

/// Only the class of a Java exception is quoted: the rest of an error page may echo a cookie or a token.
std::string exception_in(const std::string& body) try {
  json::Document document(json::Text::copy(body, "reply"));
  const std::string_view name = document.parse().find("RemoteException").find("exception").text();
  return fmt::format(" ({})", printable(name));
} catch (const InputError&) {
  return "";
}

std::string explain_status(const HttpResponse& response, const Connection& connection) {
  switch (response.status) {
    case 401:
      if (!response.kerberos_failure.empty()) {
        return fmt::format(": no Kerberos ticket for it could be had; run kinit or set a keytab ({})",
                           printable(response.kerberos_failure));
      }
      if (connection.kerberos) return ": it did not accept the Kerberos ticket";
      return connection.user.empty() ? ": it wants to know who calls; set a user, or turn Kerberos on"
                                     : ": a user name is not enough for it; turn Kerberos on";
    case 403:
      return ": this user is not allowed to read it";
    case 404:
      return ": there is no such page; expected a ResourceManager's address, such as http://host:8088";
    default:
      return (response.status >= 500 ? ": the server failed" : "") + exception_in(response.body);
  }
}

std::optional<std::string_view> why_not_json(std::string_view body) {
  body.remove_prefix(std::min(body.size(), body.find_first_not_of(" \t\r\n")));
  if (body.empty()) return "the reply is empty";
  if (body.starts_with('{')) return std::nullopt;
  if (body.starts_with("This is standby RM")) return "this ResourceManager is a standby now";
  if (body.starts_with("<?xml")) return "the reply is XML, not JSON";
  if (body.starts_with('<')) return "the reply is HTML, not JSON; is a sign-in page or a proxy in the way?";
  return "the reply is not JSON";
}

std::string ha_state(const Reply& info) try {
  json::Document document(json::Text::copy(info.body, info.origin));
  const json::Value root = document.parse();
  const json::Value state = root.find("clusterInfo").find("haState");
  if (state) return std::string(state.text());
  throw ClusterError(info.origin + ": the reply has no haState, so this is not a ResourceManager");
} catch (const InputError& error) {
  throw ClusterError(error.what());
}

}  // namespace

ResourceManagers::ResourceManagers(std::span<const std::string> urls, const Connection& connection,
                                   HaState wanted)
    : connection_(connection), wanted_(wanted) {
  if (urls.empty() || urls.size() > kMostUrls) {
    throw InputError(fmt::format("a sub-cluster has from 1 to {} URLs, not {}", kMostUrls, urls.size()));
  }
  for (const std::string& url : urls) clients_.emplace_back(url, connection);
}

Reply ResourceManagers::info_of_first(const std::stop_token& stop) {
  return get_json_from(clients_.front(), kInfoTarget, stop);
}

Reply ResourceManagers::find_active(const std::stop_token& stop) {
  std::vector<std::string> failures;
  bool has_standby = false;
  const auto note = [&](const ClusterError& error) {
    failures.emplace_back(error.what());
    has_standby |= dynamic_cast<const OnlyStandby*>(&error) != nullptr;
  };
  HttpClient* const last = std::exchange(active_, nullptr);
  if (last != nullptr) {
    try {
      Reply info = info_if_active(*last, stop);
      active_ = last;
      return info;
    } catch (const ClusterError& error) {
      note(error);
    }
  }

  // The first to say that it is active ends the search, so one that hangs costs no time.
  std::stop_source search;
  const std::stop_callback pass_on(stop, [&] { search.request_stop(); });
  std::vector<std::pair<HttpClient*, std::future<Reply>>> answers;
  for (HttpClient& client : clients_) {
    if (&client == last) continue;
    answers.emplace_back(&client, std::async(std::launch::async, [this, &client, &search] {
      Reply info = info_if_active(client, search.get_token());
      search.request_stop();
      return info;
    }));
  }
  for (auto& [client, answer] : answers) {
    try {
      Reply info = answer.get();
      active_ = client;
      return info;
    } catch (const ClusterError& error) {
      note(error);
    }
  }
  const std::string message = fmt::format("{}{}", clients_.size() > 1 ? "no ResourceManager is active: " : "",
                                          fmt::join(failures, "; "));
  if (has_standby) throw OnlyStandby(message);
  throw ClusterError(message);
}

void ResourceManagers::confirm_active(const std::stop_token& stop) { info_if_active(active(stop), stop); }

HttpResponse ResourceManagers::send(const HttpRequest& request, const std::stop_token& stop) {
  return send_to(active(stop), request, stop);
}

Reply ResourceManagers::get_json(std::string_view target, const std::stop_token& stop) {
  return get_json_from(active(stop), target, stop);
}

std::optional<Url> ResourceManagers::redirect_of(std::string_view target, const std::stop_token& stop) {
  return active(stop).send({.target = std::string(target)}, stop).location;
}

HttpClient& ResourceManagers::active(const std::stop_token& stop) {
  if (active_ == nullptr) find_active(stop);
  return *active_;
}

Reply ResourceManagers::info_if_active(HttpClient& client, const std::stop_token& stop) const {
  Reply info = get_json_from(client, kInfoTarget, stop);
  const std::string state = ha_state(info);
  const std::string_view wanted = wanted_ == HaState::kActive ? "ACTIVE" : "STANDBY";
  if (state == wanted) return info;
  const std::string message =
      fmt::format("{} is {}, not {}{}", client.base(), printable(state), wanted,
                  clients_.size() == 1 ? "; give the URLs of all its ResourceManagers" : "");
  if (state == "STANDBY") throw OnlyStandby(message);
  throw ClusterError(message);
}

Reply ResourceManagers::get_json_from(HttpClient& client, std::string_view target,
                                      const std::stop_token& stop) const {
  HttpResponse response = send_to(client, {.target = std::string(target)}, stop);
  std::string origin = origin_of(client, target);
  if (response.status != 200) {
    const std::string message =
        fmt::format("{}: HTTP {}{}", origin, response.status, explain_status(response, connection_));
    if (response.status == 401) throw AccessDenied(message);
    if (response.status == 403) throw Forbidden(message);
    // A store that cannot be read answers 400 too, in other words.
    if (response.status == 400 && response.body.find("MutableConfScheduler") != std::string::npos &&
        response.body.find("only support") != std::string::npos) {
      throw Immutable(message);
    }
    if (response.status == 400 || response.status == 404 || response.status == 405) throw TurnedAway(message);
    throw ClusterError(message);
  }
  if (const auto fault = why_not_json(response.body))
    throw ClusterError(fmt::format("{}: {}", origin, *fault));
  return {std::move(response.body), std::move(origin)};
}

HttpResponse ResourceManagers::send_to(HttpClient& client, HttpRequest request,
                                       const std::stop_token& stop) const {
  const std::string origin = origin_of(client, request.target);
  const auto failure = [&](const std::string& cause) { return ClusterError(origin + ": " + cause); };
  for (int redirects = 0; redirects <= kMostRedirects; ++redirects) {
    HttpResponse response = client.send(request, stop);
    if (response.status / 100 != 3) return response;
    if (!response.location) {
      throw failure(fmt::format(
          "HTTP {} with no Location: it is a standby that knows no active ResourceManager", response.status));
    }
    const Url& next = *response.location;
    const HttpClient* const owner = owner_of(next);
    if (owner == nullptr) {
      throw failure(
          fmt::format("redirects to {}, which is not configured for this sub-cluster and was not called",
                      printable(next.server)));
    }
    if (owner != &client) throw failure(fmt::format("redirects to {}, so it is not active", owner->base()));
    request.target = (next.server + next.path).substr(client.base().size());
    if (!next.query.empty()) request.target += '?' + next.query;
  }
  throw failure(fmt::format("a redirect loop: still no answer after {} redirects", kMostRedirects));
}

const HttpClient* ResourceManagers::owner_of(const Url& url) const {
  const std::string address = url.server + url.path;
  const auto owner = std::ranges::find_if(
      clients_, [&](const HttpClient& client) { return address.starts_with(client.base() + '/'); });
  return owner == clients_.end() ? nullptr : &*owner;
}

}  // namespace fedq::yarn
