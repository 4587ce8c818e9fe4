// The words and figures of `fedq explain`, without a layout. Names in them are not escaped.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fedq/model/explanation.h"
#include "fedq/model/federation.h"

namespace fedq::documents {

struct FigureText {
  std::string name;
  std::string value;
  std::string meaning;
};

struct TableText {
  std::vector<std::string> headings;
  std::vector<std::vector<std::string>> rows;
};

/// A sentence, and the amounts by queue that it introduces.
struct ListText {
  struct Entry {
    std::string amount;
    std::string name;
  };

  std::string sentence;
  std::vector<Entry> entries;
};

struct SplitText {
  std::string sentence;
  TableText takers;
};

/// Where the gain of one round came from.
struct SourcesText {
  std::optional<ListText> lenders;
  std::vector<SplitText> splits;
};

struct DerivationText {
  std::string heading;
  /// Set if it runs unlabelled work on a shareable label's nodes.
  std::optional<std::string> unlabelled;
  /// Empty if it has no labelled work and no guarantee beside that. Then so are the rounds.
  std::vector<FigureText> figures;
  TableText rounds;
  std::vector<SourcesText> sources;
  std::string stops_heading;
  std::vector<ListText> stops;
};

/// One cause in one sub-cluster.
struct PlaceText {
  std::string sub_cluster;
  std::string sentences;
  std::vector<ListText> lists;
};

struct CauseText {
  std::string title;
  /// What the operator can do about it.
  std::string advice;
  /// Where most waits comes first.
  std::vector<PlaceText> places;
};

/// What holds the queue back today.
struct PresentText {
  std::string heading;
  /// Set if there is no cause.
  std::optional<std::string> nothing;
  std::vector<CauseText> causes;
  /// A sentence for each resource of which it holds too much, and cannot be made to give it all back.
  std::vector<std::string> unpreemptable;
};

struct ExplanationText {
  std::string heading;
  std::vector<DerivationText> derivations;
  /// Set if some resources have no derivation of their own.
  std::optional<std::string> other_resources;
  PresentText present;
};

ExplanationText explanation_text(const Federation& federation, const Explanation& explanation);

}  // namespace fedq::documents
