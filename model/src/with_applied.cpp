#include <algorithm>

#include "fedq/model/baseline.h"
#include "fedq/model/error.h"
#include "fedq/model/matrices.h"

#include "federation_parts.h"

namespace fedq {

class AppliedUpdate {
 public:
  static std::shared_ptr<Federation::Parts> copy_parts(const Federation& federation) {
    return std::make_shared<Federation::Parts>(*federation.parts_);
  }
};

Federation with_applied(const Federation& federation, std::span<const AmountMatrix> applied) {
  const CellMatrix<bool>& exists = federation.flags().exists;
  const auto fits = [&](const AmountMatrix& amounts) {
    return amounts.rows() == exists.rows() && amounts.cols() == exists.cols() && (amounts >= 0).all();
  };
  if (std::ssize(applied) != federation.resources().size() || !std::ranges::all_of(applied, fits)) {
    throw InputError(
        "applied guarantees are one queue × sub-cluster matrix per resource, with no negative amount");
  }
  auto parts = AppliedUpdate::copy_parts(federation);
  for (const ResourceId resource : federation.resources()) {
    Quotas quotas = federation.quotas(resource);
    quotas.applied = exists.select(applied[index(resource)], Quota().word());
    quotas.applied.row(index(kRoot)) = Quota().word();
    parts->quotas[index(resource)] = std::make_shared<const Quotas>(std::move(quotas));
  }
  return Federation(std::move(parts));
}

Federation without_applied(const Federation& federation) {
  auto parts = AppliedUpdate::copy_parts(federation);
  for (std::shared_ptr<const Quotas>& shared : parts->quotas) {
    Quotas quotas = *shared;
    quotas.applied.resize(0, 0);
    shared = std::make_shared<const Quotas>(std::move(quotas));
  }
  return Federation(std::move(parts));
}

}  // namespace fedq
