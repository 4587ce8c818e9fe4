// Replays a draft's statements into matrices.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/huge_pages.h"
#include "fedq/model/limits.h"
#include "fedq/model/matrices.h"
#include "fedq/model/messages.h"

#include "draft.h"
#include "federation_parts.h"
#include "layout.h"

namespace fedq {
namespace {

constexpr std::int64_t kUnstated = Quota().word();

template <typename Id>
void sort_once_each(std::vector<Id>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

template <typename Part>
std::shared_ptr<const Part> share(Part& part) {
  return std::make_shared<const Part>(std::move(part));
}

/// For rows that are visited in an order that the processor cannot foresee.
void prefetch_row(const AmountMatrix& matrix, int row) {
  constexpr int kPerCacheLine = 64 / sizeof(Amount);
  for (int place = 0; place < matrix.cols(); place += kPerCacheLine) __builtin_prefetch(&matrix(row, place));
}

class Assembly {
 public:
  explicit Assembly(const Draft& draft)
      : draft_(draft),
        layout_(lay_out(draft)),
        rows_(layout_.tree.size()),
        places_(static_cast<int>(layout_.sub_clusters.size())),
        planes_(static_cast<int>(draft.resources().size())),
        quotas_(planes_),
        loads_(planes_),
        policies_(rows_) {}

  Federation finish() && {
    mark_cells();
    count_containers();
    reserve_matrices();
    start_matrices();
    replay_sub_clusters();
    replay_global();
    set_policies();
    for (int plane = 0; plane < planes_; ++plane) sum_load(plane);

    Federation::Parts parts{.name = draft_.name,
                            .partition = draft_.partition,
                            .fairness = draft_.fairness,
                            .lasting_warnings = draft_.warnings,
                            .tree = layout_.tree};
    warn_of_parents_load(parts.lasting_warnings);
    warn_of_lost_global_queues(parts.lasting_warnings);
    parts.absent_queues = absent_queues();
    parts.warnings = parts.lasting_warnings;
    warn_of_odd_names(layout_, parts.warnings);

    for (const Column* column : layout_.sub_clusters) parts.sub_clusters.push_back(column->details);
    for (int plane = 0; plane < planes_; ++plane) {
      if ((quotas_[plane].applied == kUnstated).all()) quotas_[plane].applied.resize(0, 0);
      parts.resources.push_back(resource_name(plane));
      parts.quotas.push_back(share(quotas_[plane]));
      parts.loads.push_back(share(loads_[plane]));
    }
    warn_of_unknown_resources(parts.resources, parts.warnings);
    parts.policies = share(policies_);
    parts.flags = share(flags_);
    if (!containers_.empty()) parts.containers = share(containers_);
    parts.dormant = share(dormant_);
    return Federation(share(parts));
  }

 private:
  const std::string& resource_name(int plane) const {
    return draft_.resource_names()[index(draft_.resources()[plane])];
  }

  std::string describe_cell(int row, int place) const {
    return fmt::format("{} in {}", printable(layout_.tree.path(QueueId{row})),
                       printable(layout_.sub_clusters[place]->details.id));
  }

  void mark_cells() {
    flags_.exists.setConstant(rows_, places_, false);
    flags_.frozen.setConstant(rows_, places_, false);
    flags_.auto_create.setConstant(rows_, places_, false);
    flags_.closed.setConstant(rows_, places_, false);
    for (int place = 0; place < places_; ++place) {
      const std::vector<CellState>& cells = layout_.sub_clusters[place]->cells;
      for (std::size_t node = 0; node < cells.size(); ++node) {
        if (!cells[node].exists) continue;
        for (const int row :
             {layout_.rows[node], cells[node].has_children ? Layout::kNowhere : layout_.self_rows[node]}) {
          if (row == Layout::kNowhere) continue;
          flags_.exists(row, place) = true;
          flags_.frozen(row, place) = cells[node].frozen;
          flags_.auto_create(row, place) = cells[node].auto_create;
          flags_.closed(row, place) = cells[node].closed;
        }
      }
    }
  }

  void count_containers() {
    for (int place = 0; place < places_; ++place) {
      const Column& column = *layout_.sub_clusters[place];
      for (std::size_t node = 1; node < column.containers.size(); ++node) {
        if (column.containers[node] == Containers() || column.cells[node].has_children) continue;
        const int self_row = layout_.self_rows[node];
        const std::size_t row = self_row == Layout::kNowhere ? layout_.rows[node] : self_row;
        containers_.resize(flags_.exists.size());
        containers_[row * places_ + place] = column.containers[node];
      }
    }
  }

  /// All before any is written, so that they can share huge pages.
  void reserve_matrices() {
    for (int plane = 0; plane < planes_; ++plane) {
      for (auto* const matrix :
           {&quotas_[plane].guaranteed, &quotas_[plane].max, &loads_[plane].used, &loads_[plane].pending}) {
        matrix->resize(rows_, places_);
        detail::prefer_huge_pages(matrix->data(), matrix->size() * sizeof(Amount));
      }
    }
  }

  void start_matrices() {
    dormant_.sub_cluster_count = places_;
    dormant_.blanket.resize(dormant_.blanket_index(QueueId{rows_}, Dormant::kGlobal, Quantity::kGuaranteed));
    const std::int64_t whole = Quota::of(Percentage{100}).word();
    for (int plane = 0; plane < planes_; ++plane) {
      Quotas& quotas = quotas_[plane];
      for (const Column* column : layout_.sub_clusters) {
        const auto stated = column->capacity.find(draft_.resources()[plane]);
        quotas.capacity.push_back(stated == column->capacity.end() ? 0 : stated->second);
      }
      quotas.guaranteed.setConstant(rows_, places_, kUnstated);
      quotas.max = flags_.exists.cast<std::int64_t>() * kUnstated;
      for (const int row : layout_.self_rows) {
        if (row == Layout::kNowhere) continue;
        for (int place = 0; place < places_; ++place) {
          if (flags_.exists(row, place)) quotas.guaranteed(row, place) = quotas.max(row, place) = whole;
        }
      }
      quotas.global_guaranteed.resize(rows_);
      quotas.global_max.resize(rows_);
      loads_[plane].used.setZero(rows_, places_);
      loads_[plane].pending.setZero(rows_, places_);
    }
  }

  /// Calls `set` for each resource of the federation that `stated` is about, and keeps the rest dormant.
  void for_each_plane(const Statement& stated, int place, const auto& set) {
    const QueueId queue{layout_.rows[stated.queue]};
    if (stated.resource == Statement::kEveryResource) {
      for (int plane = 0; plane < planes_; ++plane) set(plane);
      if (stated.quantity <= Quantity::kMax) {
        dormant_.blanket[dormant_.blanket_index(queue, place, stated.quantity)] = stated.value.is_stated();
      }
      if (!dormant_.statements.empty()) forget_dormant(place, queue, stated.quantity);
    } else if (const int plane = layout_.planes[stated.resource]; plane != Layout::kNowhere) {
      set(plane);
    } else {
      keep_dormant(place, queue, stated);
    }
  }

  void keep_dormant(int place, QueueId queue, const Statement& stated) {
    dormant_.statements[{place, queue, stated.quantity, draft_.resource_names()[stated.resource]}] =
        stated.value;
  }

  void forget_dormant(int place, QueueId queue, Quantity quantity) {
    const auto first_of = [&](int number) {
      return dormant_.statements.lower_bound({place, queue, static_cast<Quantity>(number), ""});
    };
    dormant_.statements.erase(first_of(static_cast<int>(quantity)), first_of(static_cast<int>(quantity) + 1));
  }

  AmountMatrix& load_matrix(int plane, Quantity quantity) {
    return quantity == Quantity::kUsed ? loads_[plane].used : loads_[plane].pending;
  }

  /// Statements come by column and matrices lie by row. Taking a band of queues at a time from every
  /// sub-cluster, each in its own order, keeps the rows that are being written in the cache.
  void replay_sub_clusters() {
    constexpr int kBand = 32;
    std::vector<std::span<const Statement>> remaining;
    remaining.reserve(places_);
    for (const Column* column : layout_.sub_clusters) remaining.emplace_back(column->statements);
    for (int first_node = 0; first_node < std::ssize(draft_.nodes()); first_node += kBand) {
      prefetch_band(first_node, std::min(first_node + kBand, static_cast<int>(draft_.nodes().size())));
      for (int place = 0; place < places_; ++place) replay_until(first_node + kBand, place, remaining[place]);
    }
  }

  void prefetch_band(int first_node, int end_node) const {
    for (int plane = 0; plane < planes_; ++plane) {
      for (const auto* matrix : {&quotas_[plane].guaranteed, &loads_[plane].used, &loads_[plane].pending}) {
        for (int node = first_node; node < end_node; ++node) {
          if (layout_.rows[node] != Layout::kNowhere) prefetch_row(*matrix, layout_.rows[node]);
        }
      }
    }
  }

  void replay_until(int end_node, int place, std::span<const Statement>& statements) {
    const Column& column = *layout_.sub_clusters[place];
    for (; !statements.empty() && statements.front().queue < end_node; statements = statements.subspan(1)) {
      const Statement& stated = statements.front();
      const int row = layout_.rows[stated.queue];
      const bool is_parent = column.cells[stated.queue].has_children || stated.queue == Draft::kRootNode;
      const int self_row = layout_.self_rows[stated.queue];
      const int leaf_row = is_parent || self_row == Layout::kNowhere ? row : self_row;
      const std::int64_t word = stated.value.word();
      const auto apply = [&](const auto& set) { for_each_plane(stated, place, set); };
      if (stated.quantity == Quantity::kGuaranteed) {
        apply([&](int plane) { quotas_[plane].guaranteed(row, place) = word; });
      } else if (stated.quantity == Quantity::kMax) {
        apply([&](int plane) { quotas_[plane].max(row, place) = word; });
      } else if (stated.quantity == Quantity::kApplied) {
        apply([&](int plane) {
          QuotaMatrix& applied = quotas_[plane].applied;
          if (applied.size() == 0) applied.setConstant(rows_, places_, kUnstated);
          applied(row, place) = applied(leaf_row, place) = word;
        });
      } else if (is_parent) {
        apply([&](int plane) { parents_load_[{place, row, stated.quantity, plane}] = stated.value; });
      } else {
        const Amount amount = stated.value.is_stated() ? word : 0;
        apply([&](int plane) { load_matrix(plane, stated.quantity)(leaf_row, place) = amount; });
      }
    }
  }

  void replay_global() {
    for (const Statement& stated : draft_.global_statements) {
      const int row = layout_.rows[stated.queue];
      if (row == Layout::kNowhere) {
        lost_nodes_.insert(stated.queue);
        continue;
      }
      for_each_plane(stated, Dormant::kGlobal, [&](int plane) {
        Quotas& quotas = quotas_[plane];
        (stated.quantity == Quantity::kMax ? quotas.global_max : quotas.global_guaranteed)[row] =
            stated.value;
      });
    }
  }

  void set_policies() {
    for (const auto& [node, stated] : draft_.policies) {
      const int row = layout_.rows[node];
      if (row == Layout::kNowhere) {
        lost_nodes_.insert(node);
        continue;
      }
      GlobalPolicy& policy = policies_[row] = {.weight = stated.weight, .pooled = stated.pooled};
      if (stated.allowed) {
        auto& allowed = policy.allowed.emplace();
        for (const std::string& id : *stated.allowed) {
          if (const std::optional<int> column = draft_.find_column(id)) {
            allowed.push_back(SubClusterId{layout_.places[*column]});
          } else {
            policy.absent_allowed.push_back(id);
          }
        }
        sort_once_each(allowed);
        sort_once_each(policy.absent_allowed);
      }
      if (stated.needs) {
        auto& needs = policy.needs.emplace();
        for (const ResourceKey key : *stated.needs) {
          if (const int plane = layout_.planes[index(key)]; plane != Layout::kNowhere) {
            needs.push_back(ResourceId{plane});
          } else {
            policy.absent_needs.push_back(draft_.resource_names()[index(key)]);
          }
        }
        sort_once_each(needs);
        sort_once_each(policy.absent_needs);
      }
      for (const ResourceKey key : stated.has_needed)
        policy.has_needed.push_back(draft_.resource_names()[index(key)]);
      sort_once_each(policy.has_needed);
    }
  }

  void sum_load(int plane) {
    Load& load = loads_[plane];
    Amount room = limits::kTotal;
    for (int row = rows_ - 1; row > 0; --row) {
      constexpr int kRowsAhead = 8;
      for (const auto* matrix : {&load.used, &load.pending})
        prefetch_row(*matrix, std::max(row - kRowsAhead, 0));
      if (layout_.tree.is_leaf(QueueId{row})) {
        for (int place = 0; place < places_; ++place) {
          // Each amount is at most the limit, so this cannot overflow.
          room = room - load.used(row, place) - load.pending(row, place);
          if (room < 0) {
            throw InputError(fmt::format(
                "all want of {} (used + pending) passes the limit of 2^62 at {}, which has {} + {}",
                printable(resource_name(plane)), describe_cell(row, place), load.used(row, place),
                load.pending(row, place)));
          }
        }
      }
      const int parent = layout_.tree.parents()[row];
      load.used.row(parent) += load.used.row(row);
      load.pending.row(parent) += load.pending.row(row);
    }
  }

  void warn_of_parents_load(std::vector<std::string>& warnings) {
    CappedWarnings disagreements("parents' amounts that differ from their children's sum");
    for (const auto& entry : parents_load_) {
      const auto [place, row, quantity, plane] = entry.first;
      const Amount sum = load_matrix(plane, quantity)(row, place);
      if (!entry.second.is_stated() || entry.second.amount() == sum) continue;
      disagreements.add([&, place = place, row = row, quantity = quantity, plane = plane] {
        return fmt::format("{} states {} {} {}, but its children add up to {}; the sum counts",
                           describe_cell(row, place), entry.second.amount(), printable(resource_name(plane)),
                           quantity == Quantity::kUsed ? "used" : "pending", sum);
      });
    }
    disagreements.append_to(warnings);
  }

  std::vector<AbsentQueue> absent_queues() const {
    auto by_path = draft_.absent_queues;
    // The queues below a lost one went with it, and inherit its list. A parent comes before its children.
    std::map<int, const std::vector<std::string>*> lists;
    for (const int node : lost_nodes_) {
      const auto stated = draft_.policies.find(node);
      if (stated != draft_.policies.end() && stated->second.allowed) lists[node] = &*stated->second.allowed;
    }
    for (int node = 1; !lists.empty() && node < std::ssize(draft_.nodes()); ++node) {
      if (const auto above = lists.find(draft_.nodes()[node].parent); above != lists.end())
        lists.try_emplace(node, above->second);
    }
    for (const auto& [node, list] : lists) by_path[draft_.path(node)] = *list;
    std::vector<AbsentQueue> absent;
    for (auto& [path, allowed] : by_path) {
      const bool is_self = path.ends_with(QueueTree::kSelf);
      if (!is_self && !layout_.tree.find(path)) absent.push_back({path, std::move(allowed)});
    }
    return absent;
  }

  void warn_of_lost_global_queues(std::vector<std::string>& warnings) const {
    CappedWarnings lost("global queues that no longer exist");
    for (const int node : lost_nodes_) {
      lost.add([&] {
        return fmt::format(
            "the global queue {} no longer exists in any sub-cluster; its settings are ignored, except for "
            "\"allowed\"",
            printable(draft_.path(node)));
      });
    }
    lost.append_to(warnings);
  }

  void warn_of_unknown_resources(const std::vector<std::string>& resources,
                                 std::vector<std::string>& warnings) const {
    CappedWarnings unknown("resources that no sub-cluster has");
    std::set<std::string_view> seen;
    const auto mention = [&](const std::string& name, QueueId queue, std::string_view consequence) {
      if (!seen.insert(name).second) return;
      unknown.add([&] {
        return fmt::format("no sub-cluster has the resource {}, which {} {}{}", in_quotes(name),
                           printable(layout_.tree.path(queue)), consequence, did_you_mean(name, resources));
      });
    };
    for (const QueueId queue : layout_.tree.queues()) {
      for (const std::string& name : policies_[index(queue)].absent_needs)
        mention(name, queue, "needs; that queue gets no router weights");
    }
    for (const auto& [key, value] : dormant_.statements)
      mention(std::get<std::string>(key), std::get<QueueId>(key), "names; it is ignored");
    unknown.append_to(warnings);
  }

  const Draft& draft_;
  Layout layout_;
  int rows_;
  int places_;
  int planes_;

  CellFlags flags_;
  std::vector<Quotas> quotas_;
  std::vector<Load> loads_;
  std::vector<Containers> containers_;
  std::vector<GlobalPolicy> policies_;
  Dormant dormant_;
  std::map<std::tuple<int, int, Quantity, int>, Quota> parents_load_;  ///< By place, row, quantity and plane.
  std::set<int> lost_nodes_;
};

}  // namespace

Federation assemble(const Draft& draft) { return Assembly(draft).finish(); }

}  // namespace fedq
