#include "http_client.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <new>
#include <system_error>

#include <curl/curl.h>
#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::yarn {

// These are outside the anonymous namespace, since `HttpClient::Handles` has members of their types.
template <typename Type, auto kRelease>
struct CurlDeleter {
  void operator()(Type* handle) const { kRelease(handle); }
};
template <typename Type, auto kRelease>
using CurlHandle = std::unique_ptr<Type, CurlDeleter<Type, kRelease>>;

namespace {

void start_curl() {
  static const CURLcode result = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (result != CURLE_OK) throw Error(fmt::format("libcurl cannot start: {}", curl_easy_strerror(result)));
}

/// What one request's callbacks fill in.
struct Transfer {
  std::size_t limit = 0;
  bool too_large = false;
  HttpResponse response;

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* self) noexcept try {
    Transfer& transfer = *static_cast<Transfer*>(self);
    transfer.too_large = size > transfer.limit - transfer.response.body.size();
    if (transfer.too_large) return 0;
    transfer.response.body.append(bytes, size);
    return size;
  } catch (const std::bad_alloc&) {
    return 0;
  }

  /// libcurl tells why GSS-API failed only in its trace. The rest of that holds tokens, and is dropped.
  static int trace(CURL* /*easy*/, curl_infotype type, char* bytes, std::size_t size, void* self) noexcept {
    constexpr std::string_view kPrefix = "gss_init_sec_context() failed: ";
    const std::string_view line(bytes, size);
    if (type == CURLINFO_TEXT && line.starts_with(kPrefix)) {
      static_cast<Transfer*>(self)->response.kerberos_failure =
          line.substr(kPrefix.size(), line.find_last_not_of(". \n") + 1 - kPrefix.size());
    }
    return 0;
  }
};

std::string size_text(std::size_t bytes) {
  constexpr std::size_t kMebibyte = 1 << 20;
  return bytes % kMebibyte == 0 ? fmt::format("{} MiB", bytes / kMebibyte) : fmt::format("{} bytes", bytes);
}

double seconds(std::chrono::milliseconds time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

class HttpClient::Handles {
 public:
  explicit Handles(const Connection& connection) {
    if (!multi_ || !easy_) throw std::bad_alloc();
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PROXY, "");
    set(CURLOPT_USERAGENT, "fedq");
    set(CURLOPT_ACCEPT_ENCODING, "");
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    // Hadoop answers a sign-in with a cookie that spares the next ones. It stays in memory.
    set(CURLOPT_COOKIEFILE, "");
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(connection.connect_timeout.count()));
    set(CURLOPT_TIMEOUT_MS, static_cast<long>(connection.timeout.count()));
    set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(connection.max_reply_size));
    set(CURLOPT_WRITEFUNCTION, &Transfer::receive);
    if (!connection.ca_file.empty()) {
      require_readable(connection.ca_file, "CA file");
      set(CURLOPT_CAINFO, connection.ca_file.c_str());
      curl_easy_setopt(easy_.get(), CURLOPT_CAPATH, nullptr);  // Not every TLS library has one to drop.
    }
    if (connection.kerberos) use_kerberos();
  }

  /// Empty if it was stopped.
  std::optional<CURLcode> perform(const std::string& url, const HttpRequest& request, Transfer& transfer,
                                  const std::stop_token& stop) {
    const CurlHandle<curl_slist, curl_slist_free_all> headers(
        curl_slist_append(nullptr, "Accept: application/json"));
    if (request.method == "GET") {
      set(CURLOPT_HTTPGET, 1L);
    } else {
      curl_slist_append(headers.get(), ("Content-Type: " + request.content_type).c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
      set(CURLOPT_POSTFIELDS, request.body.data());
    }
    set(CURLOPT_CUSTOMREQUEST, request.method.c_str());
    set(CURLOPT_HTTPHEADER, headers.get());
    set(CURLOPT_URL, url.c_str());
    set(CURLOPT_WRITEDATA, &transfer);
    set(CURLOPT_DEBUGDATA, &transfer);
    set(CURLOPT_VERBOSE, traces_ ? 1L : 0L);
    detail_.front() = '\0';

    curl_multi_add_handle(multi_.get(), easy_.get());
    const std::optional<CURLcode> result = wait(stop);
    curl_multi_remove_handle(multi_.get(), easy_.get());
    set(CURLOPT_VERBOSE, 0L);

    transfer.response.status = info<long>(CURLINFO_RESPONSE_CODE);
    if (const char* location = info<char*>(CURLINFO_REDIRECT_URL))
      transfer.response.location = parse_url(location);
    return result;
  }

  std::string explain(CURLcode code, const Connection& connection) const {
    std::string detail = printable(detail_.front() != '\0' ? detail_.data() : curl_easy_strerror(code));
    switch (code) {
      case CURLE_FILESIZE_EXCEEDED:
        return fmt::format("the reply is larger than the limit of {}", size_text(connection.max_reply_size));
      case CURLE_OPERATION_TIMEDOUT:
        if (info<long>(CURLINFO_REQUEST_SIZE) == 0) {
          return fmt::format("timed out: no connection within {} s",
                             seconds(std::min(connection.connect_timeout, connection.timeout)));
        }
        return fmt::format("timed out: {} within {} s",
                           info<long>(CURLINFO_RESPONSE_CODE) == 0 ? "no answer" : "the reply did not end",
                           seconds(connection.timeout));
      case CURLE_COULDNT_CONNECT:
        if (const long cause = info<long>(CURLINFO_OS_ERRNO); cause != 0) {
          return "cannot connect: " + std::generic_category().message(static_cast<int>(cause));
        }
        return "cannot connect";
      case CURLE_PARTIAL_FILE:
        return fmt::format("the reply was cut off ({})", detail);
      case CURLE_GOT_NOTHING:
        return "the server closed the connection without an answer";
      case CURLE_PEER_FAILED_VERIFICATION:
        return fmt::format("its TLS certificate is not trusted{} ({})",
                           connection.ca_file.empty() ? ", and no CA file is set" : "", detail);
      case CURLE_SSL_CONNECT_ERROR:
        return fmt::format("TLS failed; is this port plain http? ({})", detail);
      case CURLE_UNSUPPORTED_PROTOCOL:
      case CURLE_WEIRD_SERVER_REPLY:
        return fmt::format("the answer is not HTTP; is this port https, or another service? ({})", detail);
      default:
        return detail;
    }
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    if (const CURLcode code = curl_easy_setopt(easy_.get(), option, value); code != CURLE_OK) {
      throw Error(
          fmt::format("libcurl refuses option {}: {}", static_cast<int>(option), curl_easy_strerror(code)));
    }
  }

  template <typename Value>
  Value info(CURLINFO item) const {
    Value value{};
    curl_easy_getinfo(easy_.get(), item, &value);
    return value;
  }

  void use_kerberos() {
    if (curl_easy_setopt(easy_.get(), CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE) != CURLE_OK) {
      throw InputError("Kerberos needs a libcurl that was built with GSS-API, and this one was not");
    }
    set(CURLOPT_USERPWD, ":");
    set(CURLOPT_DEBUGFUNCTION, &Transfer::trace);
    traces_ = true;
  }

  std::optional<CURLcode> wait(const std::stop_token& stop) {
    constexpr int kLongestWaitMs = 1000;
    const std::stop_callback wake(stop, [&] { curl_multi_wakeup(multi_.get()); });
    while (!stop.stop_requested()) {
      int count = 0;
      if (curl_multi_perform(multi_.get(), &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* done = curl_multi_info_read(multi_.get(), &count)) return done->data.result;
      if (curl_multi_poll(multi_.get(), nullptr, 0, kLongestWaitMs, nullptr) != CURLM_OK)
        return CURLE_FAILED_INIT;
    }
    return std::nullopt;
  }

  std::array<char, CURL_ERROR_SIZE> detail_{};
  /// The multi interface is the one that can be woken. It also owns the open connection.
  CurlHandle<CURLM, curl_multi_cleanup> multi_{curl_multi_init()};
  CurlHandle<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
  bool traces_ = false;
};

std::optional<Url> parse_url(const std::string& text) {
  const CurlHandle<CURLU, curl_url_cleanup> url(curl_url());
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  const auto part = [&](CURLUPart which) {
    char* found = nullptr;
    curl_url_get(url.get(), which, &found, CURLU_DEFAULT_PORT);
    const CurlHandle<char, curl_free> owned(found);
    return std::string(found != nullptr ? found : "");
  };
  std::string server =
      fmt::format("{}://{}:{}", part(CURLUPART_SCHEME), part(CURLUPART_HOST), part(CURLUPART_PORT));
  for (char& letter : server) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return Url{std::move(server), part(CURLUPART_PATH), part(CURLUPART_QUERY)};
}

Url parse_base_url(const std::string& text) {
  check_url(text);
  start_curl();
  std::optional<Url> parts = parse_url(text);
  if (!parts)
    throw InputError("a URL has a bad host or port; expected one such as http://rm1.example.com:8088");
  parts->path.erase(parts->path.find_last_not_of('/') + 1);
  return *std::move(parts);
}

void require_readable(const std::filesystem::path& file, std::string_view kind) {
  std::ifstream stream(file);
  if (stream.is_open()) stream.peek();
  if (stream.is_open() && !stream.bad()) return;
  const std::string cause = std::generic_category().message(errno);
  throw InputError(fmt::format("cannot read the {} {}: {}", kind, printable(file.string()), cause));
}

HttpClient::HttpClient(const std::string& url, Connection connection) : connection_(std::move(connection)) {
  const Url parts = parse_base_url(url);
  base_ = parts.server + parts.path;
  handles_ = std::make_unique<Handles>(connection_);
}

HttpClient::HttpClient(HttpClient&&) noexcept = default;
HttpClient& HttpClient::operator=(HttpClient&&) noexcept = default;
HttpClient::~HttpClient() = default;

std::string HttpClient::url_of(std::string_view target) const {
  // Without the slash, a target could add to the host's name.
  if (!target.starts_with('/')) throw Error(fmt::format("{} is not a path", in_quotes(target)));
  std::string url = base_ + std::string(target);
  if (connection_.user.empty() || target.find("user.name=") != std::string_view::npos) return url;
  const CurlHandle<char, curl_free> user(curl_easy_escape(nullptr, connection_.user.c_str(), 0));
  return fmt::format("{}{}user.name={}", url, target.find('?') == std::string_view::npos ? '?' : '&',
                     user.get());
}

HttpResponse HttpClient::send(const HttpRequest& request, const std::stop_token& stop) {
  Transfer transfer{.limit = connection_.max_reply_size};
  const std::optional<CURLcode> result = handles_->perform(url_of(request.target), request, transfer, stop);
  if (result == CURLE_OK) return std::move(transfer.response);
  const std::string_view path = std::string_view(request.target).substr(0, request.target.find('?'));
  throw ClusterError(fmt::format(
      "{}{}: {}", base_, printable(path),
      result ? handles_->explain(transfer.too_large ? CURLE_FILESIZE_EXCEEDED : *result, connection_)
             : "the request was cancelled"));
}

}  // namespace fedq::yarn
