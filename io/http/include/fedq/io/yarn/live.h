// Live ResourceManagers. This header needs the library fedq::yarn, and with it libcurl.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <stop_token>
#include <string>

#include "fedq/io/yarn/connection.h"
#include "fedq/io/yarn/source.h"
#include "fedq/io/yarn/store.h"

namespace fedq::yarn {

/// Reads whichever of one sub-cluster's ResourceManagers is active, and calls no other host. Nothing is sent
/// before the first poll. Throws an `InputError` if a URL is bad or the CA file cannot be read.
std::shared_ptr<Source> live_source(std::span<const std::string> urls, const Connection& connection = {});

/// The same for one that is a standby. It answers little but /conf.
std::shared_ptr<Source> standby_source(std::span<const std::string> urls, const Connection& connection = {});

/// The server to which a standby sends its callers, spelled as by `canonical_url`. It is not called. Empty if
/// the standby knows no active ResourceManager. Throws a `ClusterError`.
std::string read_standby_redirect(std::span<const std::string> urls, const Connection& connection,
                                  const std::stop_token& stop);

/// The Router's /ws/v1/cluster/info. Throws a `ClusterError`.
Reply read_router_info(const std::string& url, const Connection& connection, const std::stop_token& stop);

/// One spelling for all that mean the same URL. Throws an `InputError` if it is bad.
std::string canonical_url(const std::string& url);

/// A live source, with the means to change its queues.
ApplyTarget live_target(std::string id, std::span<const std::string> urls, const Connection& connection = {});

/// Makes the whole process get and renew its Kerberos tickets with this keytab, and keep them in memory. It
/// sets environment variables, so make the first call for a keytab before any thread starts.
void use_keytab(const std::filesystem::path& keytab);

}  // namespace fedq::yarn
