#include "fedq/io/yarn/file_store.h"

#include <random>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "fedq/engine/solve.h"
#include "fedq/io/scenario.h"
#include "fedq/io/yarn/apply.h"
#include "fedq/io/yarn/state_folder.h"
#include "fedq/model/matrices.h"

#include "apply/faulty_store.h"
#include "support/scratch_folder.h"

namespace fedq::yarn {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// By queue and key.
using Values = std::map<std::pair<std::string, std::string>, std::string>;

/// The changes that a rebalancing to these values would plan.
std::vector<SettingChange> changes_to(const Properties& now, const Values& values) {
  const Records before = read_records(now);
  Records records = before;
  std::vector<SettingChange> changes;
  for (const auto& [name, value] : values) {
    const auto& [queue, key] = name;
    changes.push_back({queue, key, setting(now, queue, key), value});
    records[queue][key] = {original(now, before, queue, key), value};
    if (records[queue][key].was == value) records[queue].erase(key);
  }
  for (const auto& [queue, record] : records)
    changes.push_back({queue, std::string(kBaselineKey), setting(now, queue, kBaselineKey), to_text(record)});
  changes.push_back({"root", std::string(kRunKey), setting(now, "root", kRunKey),
                     to_text(RunRecord{.time_ms = 1, .members = {"--> <&\xe2\x82\xac\xf0\x9f\x90\x98"}})});
  std::erase_if(changes, [](const SettingChange& change) { return change.before == change.after; });
  return changes;
}

std::string property(const std::string& name, const std::string& value, const std::string& more = "") {
  return fmt::format(
      "\n  <property>\n    <name>yarn.scheduler.capacity.{}</name>\n    <value>{}</value>{}\n  </property>",
      name, value, more);
}

std::string two_queue_file(const std::string& capacity_of_a) {
  return "<configuration xmlns:xi=\"http://www.w3.org/2001/XInclude\">" + property("root.queues", "a,b") +
         capacity_of_a + property("root.b.capacity", "60") + "\n</configuration>\n";
}

std::string replaced(std::string text, const std::string& part, const std::string& with) {
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + with.size()))
    text.replace(at, part.size(), with);
  return text;
}

class Rewriting : public testing::Test {
 protected:
  Rewriting() {
    folder.write("part.xml", "<configuration>" + property("root.a.capacity", "40") + "</configuration>");
  }

  /// Each call has a store of its own, as each run has.
  std::optional<std::string> write(const Values& values) const {
    FileStore store(path);
    return store.write(changes_to(store.read().value(), values));
  }
  std::vector<ApplyTarget> targets() const { return {with_queue_file({.id = "east"}, path)}; }
  void restore() const { carry_out(plan_restoring(targets(), options), targets(), options); }
  Federation as_what_if() const {
    return with_queues(
        parse_scenario(R"({"subClusters": [{"id": "east", "capacity": {"memory-mb": 1000, "vcores": 10}}]})"),
        "east", read_queue_file(path));
  }
  void save(const std::string& bytes) const { folder.write("queues.xml", bytes); }
  std::string text() const { return folder.read("queues.xml"); }

  test::ScratchFolder folder;
  fs::path path = folder / "queues.xml";
  ApplyOptions options{.state_folder = folder / "state"};
  const Values moved{{{"root.a", "capacity"}, "45"}, {{"root.b", "capacity"}, "55"}};
};

/// Draws files whose text is in Latin-1, and ways to save them.
class FileDrawer {
 public:
  explicit FileDrawer(unsigned seed) : random_(seed) {}

  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }

  std::string capacity_file() {
    const std::string name = "root.a.capacity";
    const std::string a =
        pick({property(name, spelled("40")), property(name, spelled("40"), "<final>true</final>"),
              property("forty", "40") + property(name, "${yarn.scheduler.capacity.forty}"),
              property(name, "10") + property(name, spelled("40")),
              property(name, spelled("40")) + property(name, ""), "\n  <xi:include href='part.xml'/>",
              "<property name='yarn.scheduler.capacity.root.a.capacity' value='40'/>"});
    const std::string factor =
        pick({"", property("root.a.user-limit-factor", ""), property("root.a.user-limit-factor", "1")});
    return two_queue_file(a + "\n\n  <!-- caf\xe9 -->" + factor);
  }

  std::string allocation_file() {
    const auto queue = [&](const std::string& name) {
      const std::string tag = pick({"queue", "pool"});
      const std::string min = "\n    <minResources>" + spelled("40 mb, 1 vcores") + "</minResources>";
      const std::string inner = pick({"", "\n  ", "<weight>2</weight>", min + " <!-- caf\xe9 -->\n  ",
                                      min + min, "\n    <queue name='c'/>\n  "});
      return fmt::format(
          "\n  <{} name='{}'{}", tag, name,
          pick({"/>", " />", fmt::format(">{}</{}>", inner, tag), fmt::format(">{}</{}>", inner, tag)}));
    };
    const std::string queues = queue("a") + queue("b") + pick({"", queue("a")});
    return "<allocations>" + pick({queues, "<queue name='root'>" + queues + "\n</queue>"}) +
           "\n</allocations>";
  }

  std::string saved(std::string text) {
    const std::string encoding = pick({"UTF-8", "UTF-8", "ISO-8859-1", "windows-1252", "UTF-16"});
    text = fmt::format("<?xml version='1.0' encoding='{}'?>\n<!DOCTYPE any [<!ENTITY four '4'>]>\n{}",
                       encoding, text);
    text =
        replaced(replaced(text, "  ", pick({"  ", "\t", "    ", ""})), "\n", pick({"\n", "\r\n", "\r", " "}));
    if (encoding == "UTF-8") return pick({"", "\xef\xbb\xbf"}) + replaced(text, "\xe9", "\xc3\xa9");
    if (encoding != "UTF-16") return text;
    const bool is_little = random_() % 2 == 0;
    std::string wide = is_little ? "\xff\xfe" : "\xfe\xff";
    for (const char byte : text) wide += is_little ? std::string{byte, '\0'} : std::string{'\0', byte};
    return wide;
  }

 private:
  /// The value begins with a 4.
  std::string spelled(const std::string& value) {
    const std::string rest = value.substr(1);
    return pick({value, " " + value + " ", "\n      " + value + "\n    ", "&#52;" + rest, "&four;" + rest,
                 "<![CDATA[" + value + "]]>", value + "<!-- was 30 -->", "4<!-- \xe9\n -->" + rest});
  }

  std::mt19937 random_;
};

TEST_F(Rewriting, AnyFileComesBackByteForByte) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    FileDrawer draw(seed);
    const bool is_fair = seed % 2 == 1;
    const std::string original_bytes = draw.saved(is_fair ? draw.allocation_file() : draw.capacity_file());
    SCOPED_TRACE(fmt::format("seed {}:\n{}", seed, original_bytes));
    save(original_bytes);
    for (int run = 0; run < 3; ++run) {
      const std::string a = draw.pick({"40", "45", "30"});
      const Values values =
          is_fair ? Values{{{"root.a", "minResources"}, a + " mb, 1 vcores"},
                           {{"root.b", draw.pick({"minResources", "maxResources"})}, "90 mb, 2 vcores"}}
                  : Values{{{"root.a", "capacity"}, a},
                           {{"root.b", "capacity"}, std::to_string(100 - std::stoi(a))},
                           {{"root.a", "user-limit-factor"}, draw.pick({"1", "2.5"})}};
      ASSERT_EQ(write(values), std::nullopt);
      const Properties now = FileStore(path).read().value();
      for (const auto& [name, value] : values) EXPECT_EQ(setting(now, name.first, name.second), value);
    }
    FileStore store(path);
    ASSERT_EQ(store.write(without_records(store.read().value(), /*put_back=*/true)), std::nullopt);
    ASSERT_EQ(text(), original_bytes);
  }
}

TEST_F(Rewriting, WhatIsAddedFollowsTheFile) {
  save(
      "<allocations>\r\n\t<queue name='a'>\r\n\t\t<weight>2</weight> <!-- why -->\r\n\r\n\t\t<queue "
      "name='c'/>\r\n"
      "\t</queue>\r\n</allocations>");
  ASSERT_EQ(write({{{"root.a", "minResources"}, "2 mb, 0 vcores"},
                   {{"root.a.c", "minResources"}, "2 mb, 0 vcores"}}),
            std::nullopt);
  const std::string min = "<minResources>2 mb, 0 vcores</minResources>";
  const std::string note = R"(<!-- fedq-baseline {"minResources":{"was":"","set":"2 mb, 0 vcores"}} -->)";
  const std::string written = text();
  EXPECT_EQ(
      written.substr(0, written.find(" {\"time")) + written.substr(written.rfind(" -->")),
      fmt::format("<allocations>\r\n\t<queue name='a'>\r\n\t\t<weight>2</weight> <!-- why "
                  "-->\r\n\t\t{0}\r\n\t\t{1}\r\n"
                  "\r\n\t\t<queue name='c'>\r\n\t\t\t{0}\r\n\t\t\t{1}\r\n\t\t</queue>{2}\r\n\t</queue>\r\n"
                  "\t<!-- fedq-run -->\r\n</allocations>",
                  min, note, R"(<!-- fedq-markup {"queue":"/>"} -->)"));

  const std::string before = two_queue_file(property("root.a.capacity", " 40 <!-- agreed -->"));
  save(before);
  ASSERT_EQ(write(moved), std::nullopt);
  const std::string kept =
      replaced(replaced(replaced(before, "40", "45"), "60", "55"), "\n</configuration>\n", "");
  EXPECT_THAT(text(), testing::StartsWith(kept + property("root.fedq-run", "|").substr(0, 70)));
  EXPECT_THAT(as_what_if().warnings(), testing::IsEmpty());
}

TEST_F(Rewriting, OtherEditsSurviveARestore) {
  const std::string fair = "<allocations>\n  <queue name='a'/>\n  <queue name='b'/>\n</allocations>";
  save(fair);
  ASSERT_EQ(
      write({{{"root.a", "minResources"}, "1 mb, 1 vcores"}, {{"root.b", "minResources"}, "1 mb, 1 vcores"}}),
      std::nullopt);
  save(replaced(replaced(text(), "'a'", "'renamed'"), "'b'>", "'b'>\n    <weight>3</weight>"));
  restore();
  EXPECT_EQ(text(), replaced(replaced(fair, "'a'", "'renamed'"), "'b'/>",
                             "'b'>\n    <weight>3</weight>\n  </queue>"));

  const std::string capacity = two_queue_file(property("root.a.capacity", "&#52;0"));
  const auto edit = [](const std::string& file) {
    return replaced(file, "\n</configuration>", property("root.b.state", "STOPPED") + "\n</configuration>");
  };
  save(capacity);
  ASSERT_EQ(write(moved), std::nullopt);
  save(edit(text()));
  restore();
  EXPECT_EQ(text(), edit(capacity));
}

TEST_F(Rewriting, TheBaselineFollowsTheFileThatItCameFrom) {
  save(two_queue_file("<xi:include href='part.xml'/>"));
  ASSERT_EQ(write(moved), std::nullopt);
  folder.write("part.xml", replaced(folder.read("part.xml"), "40", "40.0"));
  EXPECT_EQ(read_records(FileStore(path).read().value()).at("root.a").at("capacity").was, "40.0");
  restore();
  EXPECT_EQ(text(), two_queue_file("<xi:include href='part.xml'/>"));
}

TEST_F(Rewriting, TheBaselineFollowsAnEditThatFedqsValueHides) {
  const std::string part = property("x", "40") + property("y", "60");
  const std::string before = replaced(
      two_queue_file(part + property("root.a.capacity", "${yarn.scheduler.capacity.x}")),
      property("root.b.capacity", "60"), property("root.b.capacity", "${yarn.scheduler.capacity.y}"));
  const std::vector<std::array<std::string, 3>> cases{
      {property("x", "45") + property("y", "55"), "capacity", "45"},
      {part + property("root.a.user-limit-factor", "0.5"), "user-limit-factor", "0.5"}};
  Values values = moved;
  values[{"root.a", "user-limit-factor"}] = "2";
  for (const auto& [edited, key, was] : cases) {
    save(before);
    ASSERT_EQ(write(values), std::nullopt);
    save(replaced(text(), part, edited));
    EXPECT_EQ(read_records(FileStore(path).read().value()).at("root.a").at(key).was, was);
    restore();
    EXPECT_EQ(text(), replaced(before, part, edited));
  }
}

TEST_F(Rewriting, ANewMinDoesNotPartAMaxFromItsNote) {
  const std::string before =
      "<allocations><queue name='a'><maxResources>9 mb,\r\n 9 vcores</maxResources></queue></allocations>";
  save(before);
  ASSERT_EQ(
      write({{{"root.a", "minResources"}, "1 mb, 1 vcores"}, {{"root.a", "maxResources"}, "2 mb, 2 vcores"}}),
      std::nullopt);
  restore();
  EXPECT_EQ(text(), before);
}

TEST_F(Rewriting, WhatCannotChangeIsRefusedByName) {
  folder.write("final.xml", "<configuration>" + property("root.a.capacity", "40", "<final>true</final>") +
                                "</configuration>");
  const std::string follows =
      property("root.a.maximum-capacity", "${yarn.scheduler.capacity.root.a.capacity}");
  const Values min{{{"root.a", "minResources"}, "1 mb, 1 vcores"}};
  const std::vector<std::tuple<std::string, Values, std::string>> cases{
      {two_queue_file("<xi:include href='final.xml'/>"), moved, "root.a.capacity is final at"},
      {two_queue_file(property("root.a.capacity", "40") + follows), moved,
       "root.a.maximum-capacity would be \"45\""},
      {two_queue_file(property("root.a.capacity", "40")),
       {{{"root.a", "capacity"}, "45"}},
       "Hadoop would not load it"},
      {"<allocations><queue name='Root'/></allocations>",
       {{{"root.Root", "minResources"}, "1 mb, 1 vcores"}},
       "Hadoop would ignore minResources of root.Root"},
      {"<!DOCTYPE a [<!ENTITY a '<queue name=\"a\"/>'>]><allocations>&a;</allocations>", min,
       "the queue root.a comes from an include or an entity"}};
  for (const auto& [file, values, words] : cases) {
    save(file);
    EXPECT_THAT(write(values).value_or(""), HasSubstr(words));
    EXPECT_EQ(text(), file);
  }
}

TEST_F(Rewriting, KeepsLinksAndPermissions) {
  const fs::path real = folder.write("real/file.xml", two_queue_file(property("root.a.capacity", "40")));
  fs::permissions(real, fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read);
  const fs::perms permissions = fs::status(real).permissions();
  fs::create_symlink(real, path);
  ASSERT_EQ(write(moved), std::nullopt);
  EXPECT_TRUE(fs::is_symlink(path));
  EXPECT_EQ(fs::status(real).permissions(), permissions);

  const std::vector twice{targets().front(), with_queue_file({.id = "west"}, real)};
  EXPECT_THAT([&] { plan_restoring(twice, options); },
              ThrowsMessage<InputError>(HasSubstr("both have the file")));
  fs::create_hard_link(real, folder / "other-name");
  EXPECT_THAT(plan_restoring(targets(), options).refusals, ElementsAre(HasSubstr("hard link")));
}

TEST_F(Rewriting, AFailureElsewhereGivesEveryByteBack) {
  save(two_queue_file(property("root.a.capacity", "<![CDATA[40]]>")));
  ASSERT_EQ(write(moved), std::nullopt);
  const std::string rewritten = text();
  const auto west = std::make_shared<FaultyStore>();
  west->properties = FileStore(path).read().value();
  west->objection = "no";
  const std::vector<ApplyTarget> both{targets().front(), {.id = "west", .store = west}};
  EXPECT_THAT([&] { carry_out(plan_adopting(both, options), both, options); },
              ThrowsMessage<ClusterError>(HasSubstr("every sub-cluster is as it was")));
  EXPECT_EQ(text(), rewritten);
  const std::set<std::string> backups = [&] {
    std::set<std::string> texts;
    for (const fs::path& file : fs::directory_iterator(folder / "state")) texts.insert(folder.read(file));
    return texts;
  }();
  EXPECT_TRUE(backups.contains(rewritten));

  const ApplyPlan plan = plan_restoring(targets(), options);
  save(replaced(rewritten, "a,b", "b,a"));
  EXPECT_THAT([&] { carry_out(plan, targets(), options); },
              ThrowsMessage<ClusterError>(HasSubstr("has changed since the plan was made")));
}

TEST_F(Rewriting, AnUnfinishedRunIsUndoneButNotByAService) {
  const std::string before = two_queue_file(property("root.a.capacity", "&#52;0"));
  save(before);
  const auto west = std::make_shared<FaultyStore>();
  west->properties = FileStore(path).read().value();
  const std::vector<SettingChange> changes = changes_to(west->properties, moved);
  const std::vector<ApplyTarget> both{targets().front(), {.id = "west", .store = west}};
  StateFolder(options.state_folder)
      .open_journal({.time_ms = 1,
                     .is_rebalancing = true,
                     .entries = {{"east", both[0].address, changes}, {"west", "", changes}}});
  ASSERT_EQ(write(moved), std::nullopt);

  options.rewrites_files = false;
  EXPECT_THAT(plan_rebalancing(both, options).refusals, ElementsAre(HasSubstr("its file must change")));
  options.rewrites_files = true;
  carry_out(plan_rebalancing(both, options), both, options);
  EXPECT_EQ(text(), before);
}

TEST_F(Rewriting, AnAllocationFileStillReadsAsItsBaseline) {
  save("<allocations><queue name='a'><weight>3</weight></queue><queue name='b'/></allocations>");
  ASSERT_EQ(write({{{"root.a", "minResources"}, "400 mb, 4 vcores"},
                   {{"root.b", "minResources"}, "600 mb, 6 vcores"},
                   {{"root.b", "maxResources"}, "700 mb, 7 vcores"}}),
            std::nullopt);
  const Federation read = as_what_if();
  const Quotas& memory = read.quotas(read.resource("memory-mb"));
  const int b = index(read.queue("root.b"));
  // 1 of the 4 weights, and no max.
  EXPECT_EQ(solve(read).guaranteed(read.queue("root.b"), read.resource("memory-mb")), 250);
  EXPECT_FALSE(Quota::from_word(memory.max(b, 0)).is_stated());
  EXPECT_EQ(memory.applied(b, 0), 600);
  EXPECT_EQ(memory.applied_max(b, 0), 700);
}

}  // namespace
}  // namespace fedq::yarn
