#include "watch/display.h"

#include <algorithm>
#include <ctime>
#include <tuple>
#include <utility>

#include <fmt/chrono.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "fedq/documents/json.h"
#include "fedq/model/messages.h"

#include "text/partition_text.h"
#include "text/terminal.h"
#include "watch/changes.h"
#include "watch/overview.h"

namespace fedq::cli {
namespace {

using Clock = std::chrono::steady_clock;

void append(const Lines& more, Lines& lines) { lines.insert(lines.end(), more.begin(), more.end()); }

/// Holds the first picture back for a moment, so that sub-clusters which merely answer a little later than
/// the others do not show as changes.
class StartDelay {
 public:
  bool is_over(const Publication& publication) {
    over_ =
        over_ || Clock::now() > deadline_ ||
        std::ranges::all_of(publication.sub_clusters, [](const auto& status) { return status.polls > 0; });
    return over_;
  }

 private:
  Clock::time_point deadline_ = Clock::now() + std::chrono::seconds(3);
  bool over_ = false;
};

/// Breaks at spaces, and indents what follows.
Lines wrapped(const Lines& sentences, int columns) {
  Lines lines;
  for (std::string_view rest : sentences) {
    lines.emplace_back();
    while (!rest.empty()) {
      const std::string_view word = rest.substr(0, rest.find(' ', 1));
      if (!lines.back().empty() && display_width(lines.back()) + display_width(word) > columns)
        lines.emplace_back(" ");
      lines.back() += word;
      rest.remove_prefix(word.size());
    }
  }
  return lines;
}

class ScreenDisplay final : public Display {
 public:
  explicit ScreenDisplay(Focus focus) : focus_(std::move(focus)) {}

  std::string update(const Publication& publication) override {
    const std::time_t now = std::time(nullptr);
    winsize size{};
    if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row == 0)
      size = {.ws_row = 24, .ws_col = 80};
    const std::tuple moment(publication.sequence, now, size.ws_row, size.ws_col);
    if (std::exchange(drawn_, moment) == moment) return "";

    const std::string time = fmt::format("{:%T}", fmt::localtime(now));
    if (start_delay_.is_over(publication)) note_changes(publication, time);
    // The last row stays free, so that the screen never scrolls and the prompt has a place afterwards.
    const Lines lines = compose(publication, time, size.ws_row - 1, size.ws_col);

    // Scroll the old content away once; then go home, and write with wrapping off so that long lines are cut.
    std::string frame = std::exchange(is_first_, false) ? std::string(size.ws_row, '\n') : "";
    frame += "\x1b[H\x1b[?7l";
    for (const std::string& line : lines) frame += "\x1b[2K" + line + "\r\n";
    return frame + "\x1b[?7h\x1b[J";
  }

 private:
  static constexpr std::size_t kMostChanges = 20;
  static constexpr auto kChangeShownFor = std::chrono::seconds(30);

  /// The newest first.
  void note_changes(const Publication& publication, const std::string& time) {
    Lines fresh;
    if (last_) {
      fresh = describe_changes(*last_, publication, focus_);
      if (last_->solves != publication.solves) {
        earlier_ = last_->solution;
        changed_at_ = Clock::now();
      }
    }
    if (publication.solution && !(last_ && last_->solution)) {
      for (const std::string& warning : all_warnings(*publication.solution))
        fresh.push_back("warning: " + escaped(warning));
    }
    fresh.resize(std::min(fresh.size(), kMostChanges));
    for (std::string& line : fresh) line.insert(0, time + "  ");
    append(changes_, fresh);
    fresh.resize(std::min(fresh.size(), kMostChanges));
    changes_ = std::move(fresh);
    if (Clock::now() - changed_at_ > kChangeShownFor) earlier_.reset();
    last_ = publication;
  }

  Lines compose(const Publication& publication, const std::string& time, std::size_t rows,
                int columns) const {
    Lines lines = status_lines(publication, time);
    append(wrapped(failure_lines(publication), columns), lines);
    Lines changes = wrapped(changes_, columns);
    if (!changes.empty()) changes.insert(changes.begin(), "");
    if (publication.solution && lines.size() < rows) {
      const std::size_t room = rows - lines.size();
      append(allocation_lines(*publication.solution, earlier_, focus_,
                              room - std::min(changes.size(), room / 3)),
             lines);
    }
    append(changes, lines);
    lines.resize(std::min(lines.size(), rows));
    return lines;
  }

  Focus focus_;
  StartDelay start_delay_;
  std::optional<Publication> last_;
  std::optional<Solution> earlier_;
  Clock::time_point changed_at_;
  Lines changes_;
  std::tuple<std::uint64_t, std::time_t, unsigned short, unsigned short> drawn_;
  bool is_first_ = true;
};

class LogDisplay final : public Display {
 public:
  explicit LogDisplay(Focus focus) : focus_(std::move(focus)) {}

  std::string update(const Publication& publication) override {
    if (!start_delay_.is_over(publication) || (last_ && last_->sequence == publication.sequence)) return "";
    const std::string time = fmt::format("{:%F %T}", fmt::localtime(std::time(nullptr)));
    Lines lines;
    if (last_) {
      for (const std::string& change : describe_changes(*last_, publication, focus_)) {
        lines.push_back(fmt::format("{}  {}", time, change));
      }
    }
    if (!last_ || (publication.solution && !last_->solution)) append(tables(publication, time), lines);
    last_ = publication;
    std::string text;
    for (const std::string& line : lines) text.append(line).push_back('\n');
    return text;
  }

 private:
  Lines tables(const Publication& publication, const std::string& time) const {
    Lines lines = status_lines(publication, time);
    append(failure_lines(publication), lines);
    if (publication.solution) {
      print_warnings(all_warnings(*publication.solution));
      append(allocation_lines(*publication.solution, std::nullopt, focus_), lines);
    }
    lines.emplace_back();
    return lines;
  }

  Focus focus_;
  StartDelay start_delay_;
  std::optional<Publication> last_;
};

class JsonDisplay final : public Display {
 public:
  std::string update(const Publication& publication) override {
    if (std::exchange(sequence_, publication.sequence) == publication.sequence) return "";
    return documents::publication_json(publication) + '\n';
  }

 private:
  std::optional<std::uint64_t> sequence_;
};

}  // namespace

std::unique_ptr<Display> screen_display(Focus focus) {
  return std::make_unique<ScreenDisplay>(std::move(focus));
}
std::unique_ptr<Display> log_display(Focus focus) { return std::make_unique<LogDisplay>(std::move(focus)); }
std::unique_ptr<Display> json_display() { return std::make_unique<JsonDisplay>(); }

}  // namespace fedq::cli
