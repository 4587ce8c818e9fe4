// `watch` on a ResourceManager with the label "fast", of 40 GiB. root.ml.train uses 6 of them.
#include "support/one_queue_replies.h"
#include "tools/command_test.h"

namespace fedq::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class WatchPartitions : public CommandTest {
 protected:
  void SetUp() override { succeed("cp -r '" FEDQ_SOURCE_DIR "/tests/io/recordings/east' east"); }

  std::string watched(const std::string& options) const {
    return succeed("fedq watch --from east=east --count 1 --resource memory " + options).words();
  }
};

TEST_F(WatchPartitions, ShowsThemAllUnlessOneIsPicked) {
  const std::string in_fast = "\n train 15 GiB 40 GiB 6 GiB 0 6 GiB 0\n";
  const std::string in_default = "\n train 75 GiB 200 GiB 32 GiB 0 32 GiB 0\n";
  EXPECT_THAT(watched(""),
              AllOf(HasSubstr(", 2 partitions\n"), HasSubstr("\nfast memory-mb 40 GiB 6 GiB 0 6 GiB\n"),
                    HasSubstr("== The partition \"fast\" =="), HasSubstr(in_fast), HasSubstr(in_default)));
  EXPECT_THAT(watched("--partition fast"),
              AllOf(HasSubstr(in_fast), Not(HasSubstr(in_default)), Not(HasSubstr("=="))));
  EXPECT_THAT(watched("--partition ''"),
              AllOf(HasSubstr(in_default), Not(HasSubstr("fast")), Not(HasSubstr("=="))));
}

TEST_F(WatchPartitions, ALineAboutALabelNamesIt) {
  succeed(
      R"(sed '/partition=fast/s/"AllocatedMB":6144/"AllocatedMB":8192/' east/queue-beans.json > later.json)");
  const MockServer server([&](const Exchange& exchange) {
    // The load changes once the first tables are out.
    const bool has_changed = !folder.read("log").empty();
    if (exchange.asks_for("QueueMetrics"))
      return exchange.answer(200, folder.read(has_changed ? "later.json" : "east/queue-beans.json"));
    if (exchange.asks_for("/cluster/scheduler "))
      return exchange.answer(200, folder.read("east/scheduler.json"));
    answer_soundly(exchange);
  });
  succeed(fmt::format(
      "fedq watch --rm east={} --interval 20ms --resource memory > log &\n"
      "for try in $(seq 600); do grep -q 'used 6' log && break; sleep 0.1; done; kill -TERM $!; wait $!",
      server.url()));
  EXPECT_THAT(folder.read("log"),
              AllOf(HasSubstr("  in the partition \"fast\": root.ml.train memory-mb: used 6 GiB -> 8 GiB"),
                    Not(ContainsRegex("[0-9]  root"))));
}

}  // namespace
}  // namespace fedq::test
