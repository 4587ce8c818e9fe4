#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "fedq/io/yarn/connection.h"

namespace fedq::yarn {

struct HttpRequest {
  std::string method = "GET";
  /// A path with its query, already percent-encoded.
  std::string target;
  std::string content_type;
  std::string body;
};

/// A URL in a form that can be compared.
struct Url {
  /// `scheme://host:port`, in lower case.
  std::string server;
  std::string path;
  std::string query;
};

/// Empty if it is no URL. A user, password or fragment is dropped.
std::optional<Url> parse_url(const std::string& text);
/// One that a user has given, without a last slash. Throws an `InputError` if it is bad.
Url parse_base_url(const std::string& text);

struct HttpResponse {
  long status = 0;
  std::string body;
  std::optional<Url> location;
  /// Why no Kerberos token could be sent.
  std::string kerberos_failure;
};

/// Talks to one server, and keeps its connection and its cookies to itself. It follows no redirect and uses
/// no proxy, so nothing that it sends can reach another host. Used by one thread at a time.
class HttpClient {
 public:
  /// Throws an `InputError` if the URL is bad.
  HttpClient(const std::string& url, Connection connection);
  HttpClient(HttpClient&&) noexcept;
  HttpClient& operator=(HttpClient&&) noexcept;
  ~HttpClient();

  /// The server and any path that all targets are below, without a last slash.
  const std::string& base() const { return base_; }
  /// Any status is an answer. Throws a `ClusterError` if there is no whole answer.
  HttpResponse send(const HttpRequest& request, const std::stop_token& stop);

 private:
  class Handles;

  std::string url_of(std::string_view target) const;

  std::string base_;
  Connection connection_;
  std::unique_ptr<Handles> handles_;
};

/// Throws an `InputError` that calls the file `kind`.
void require_readable(const std::filesystem::path& file, std::string_view kind);

}  // namespace fedq::yarn
