#include "queues/xml.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include "fedq/model/error.h"

#include "support/scratch_folder.h"

namespace fedq::queues {
namespace {

using ::testing::HasSubstr;

/// An included root is left out, as the readers pass through it.
std::string outline_of(const XmlElement& element) {
  std::string text = element.children.empty() ? element.text : "";
  for (const XmlElement& child : element.children) text += outline_of(child);
  if (element.name == "part") return text;
  for (const auto& [name, value] : element.attributes) text += fmt::format(" {}={}", name, value);
  return fmt::format("{}({})", element.name, text);
}

std::string latin1_as_utf16(std::string_view latin1, bool is_big_endian) {
  std::string bytes = is_big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char letter : latin1)
    bytes += is_big_endian ? std::string{'\0', letter} : std::string{letter, '\0'};
  return bytes;
}

std::string times(int count, std::string_view text) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

std::string including(std::string_view href, std::string_view inside = "") {
  return fmt::format(
      R"(<a xmlns:xi="http://www.w3.org/2001/XInclude"><xi:include href="{}">{}</xi:include></a>)", href,
      inside);
}

std::string with_entity(std::string_view file) {
  return fmt::format(R"(<!DOCTYPE a [<!ENTITY e SYSTEM "{}">]><a>&e;</a>)", file);
}

class Xml : public ::testing::Test {
 protected:
  std::string outcome(const std::string& bytes) const try {
    return outline_of(parse_xml(bytes, "main.xml", scratch_ / "conf").root);
  } catch (const InputError& error) {
    return error.what();
  }

  test::ScratchFolder scratch_;
};

TEST_F(Xml, EveryWayOfSavingGivesTheSameTree) {
  const std::string b = R"(<b k="v">é</b>)";
  const std::string latin1 = "<a><b k='v'>\xe9</b></a>";
  const std::string file = scratch_.write("conf/more/b c.xml", b);
  scratch_.write("conf/more/part.xml", R"(<part><include href="b c.xml"/></part>)");
  scratch_.write("conf/a.dtd", R"(<!ENTITY e "&#233;">)");
  std::filesystem::create_symlink("more/b c.xml", scratch_ / "conf/link.xml");
  for (const std::string& saved : std::vector<std::string>{
           "\xef\xbb\xbf<a>" + b + "</a>", latin1_as_utf16(latin1, false),
           latin1_as_utf16(R"(<?xml version="1.0" encoding="UTF-16"?>)" + latin1, true),
           R"(<?xml version="1.0" encoding="ISO-8859-1"?>)" + latin1,
           "<?xml version='1.0' encoding='windows-1252'?><!-- \x80 \x81 -->" + latin1,
           "<?xml version='1.0' encoding='GBK'?><a><b k='v'>\xa8\xa6</b></a>",
           "<?xml version='1.0' encoding='utf8'?><a><!-- 队列 -->" + b + "</a>",
           "<?xml version='1.0'?>\r\n<?xml-stylesheet href='../a.xsl'?>\r\n<a>\r\n" + b + "\r\n</a>\r\n",
           "<a><b k='&#118;'><![CDATA[é]]></b></a>",
           "<n:a xmlns:n='urn:n' xmlns='urn:m'><n:b k='v'>&#xe9;</n:b></n:a>",
           "<!DOCTYPE a [<!ENTITY e '" + b + "'>]><a>&e;</a>",
           "<!DOCTYPE a SYSTEM 'a.dtd'><a><b k='v'>&e;</b></a>", with_entity("more/b%20c.xml"),
           with_entity("file://" + file), including(file), including("link.xml"),
           including("../conf/more/part.xml", "<xi:fallback><c/><xi:include href='none'/></xi:fallback>"),
           including("none.xml", "<xi:fallback>" + b + "</xi:fallback>")}) {
    EXPECT_EQ(outcome(saved), "a(b(é k=v))") << saved;
  }
}

TEST_F(Xml, NothingOutsideTheFolderIsReadOrTakenForAbsent) {
  const std::string outside = scratch_.write("other.xml", "<b/>");
  scratch_.write("conf-old/b.xml", "<b/>");
  scratch_.write("conf/up.xml", including("../other.xml"));
  std::filesystem::create_symlink(outside, scratch_ / "conf/link.xml");
  std::filesystem::create_symlink("../none.xml", scratch_ / "conf/dangling.xml");
  std::filesystem::create_symlink("..", scratch_ / "conf/above");
  for (const std::string& name :
       std::vector<std::string>{"../other.xml", "../none.xml", "../conf-old/b.xml", "none/../../other.xml",
                                outside, "file://" + outside, "link.xml", "dangling.xml", "above/other.xml",
                                "http://127.0.0.1:1/b.xml", "file://localhost/b.xml"}) {
    for (const std::string& text :
         {including(name, "<xi:fallback/>"), with_entity(name),
          fmt::format(R"(<!DOCTYPE a SYSTEM "{}"><a/>)", name),
          fmt::format(R"(<!DOCTYPE a [<!ENTITY % p SYSTEM "{}"> %p;]><a/>)", name)}) {
      EXPECT_THAT(outcome(text),
                  ::testing::AllOf(HasSubstr("main.xml:1: cannot read \""), HasSubstr("file's folder")));
    }
  }
  EXPECT_THAT(outcome(including("up.xml")),
              HasSubstr(R"(up.xml:1: cannot read "../other.xml": it is outside)"));
  EXPECT_THROW(parse_xml(including(outside, "<xi:fallback/>"), "text", std::nullopt), InputError);
}

TEST_F(Xml, RefusalsNameTheLineAndTheCause) {
  scratch_.write("conf/loop.xml", including("loop.xml"));
  scratch_.write("conf/b.xml", "<b/>");
  scratch_.write("conf/many.xml", "<a>" + times(40, "<include href='b.xml'/>") + "</a>");
  std::filesystem::create_symlink("self", scratch_ / "conf/self");
  ASSERT_EQ(mkfifo((scratch_ / "conf/pipe").c_str(), 0600), 0);
  const auto chain = [](int length, int copies) {
    std::string entities = "<!ENTITY e0 '" + times(100, "x") + "'>";
    for (int level = 1; level <= length; ++level)
      entities += fmt::format("<!ENTITY e{} '{}'>", level, times(copies, fmt::format("&e{};", level - 1)));
    return fmt::format("<!DOCTYPE a [{}]><a>&e{};</a>", entities, length);
  };
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"\n<?xml version='1.0'?><a/>", "main.xml:2: nothing may come before the declaration"},
           {"", "main.xml:1: there is no XML element"},
           {"<a>\n<b>\n</a>", "main.xml:3: the <b> of line 2 is not closed"},
           {"<a/><a/>", "only comments may follow"},
           {"<a><!-- x -- y --></a>", R"(a comment may not have "--")"},
           {"<a>R & D</a>", "write & as &amp;"},
           {"<a>\xe9</a>", "the file is not UTF-8"},
           {latin1_as_utf16("<?xml version='1.0' encoding='UTF-8'?><a/>", false),
            "not saved in the encoding"},
           {"<?xml version='1.0' encoding='ANSI'?><a/>", R"(the encoding "ANSI" is unknown)"},
           {"<?xml version='2.0'?><a/>", R"(the XML version is "2.0")"},
           {"<a><xi:include href='b.xml'/></a>", "needs an attribute xmlns:xi"},
           {"<a>&nbsp;</a>", "undefined entity"},
           {including("none.xml"), "there is no such file, and no fallback"},
           {with_entity("none.xml"), "there is no such file"},
           {including("loop.xml"), "it includes itself"},
           {including("self"), "too many symbolic links"},
           {including("pipe"), "it is no regular file"},
           {"<a>" + times(40, "<include href='many.xml'/>") + "</a>", "more included files than the limit"},
           {times(200, "<a>"), "nested deeper than the limit of 128"},
           {std::string(kMostXmlBytes + 1, ' '), "larger than the limit of 64 MiB"},
           {chain(12, 10), "entities expand past the limit"},
           {chain(600, 1), "more entities than the limit"}}) {
    EXPECT_THAT(outcome(text), HasSubstr(cause));
  }
}

TEST_F(Xml, RangesAreOfTheFilesOwnBytes) {
  const std::string text =
      "<!DOCTYPE a [<!ENTITY e '<d/>'>]>\r\n<a><!--x--><b>1<!--y-->2<![CDATA[3]]></b><c/>&e;</a>";
  for (const std::string encoding : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
    const std::string bytes = encoding == "UTF-8" ? text : latin1_as_utf16(text, encoding == "UTF-16BE");
    const auto at = [&](std::optional<ByteRange> range) {
      std::string part = range ? bytes.substr(range->begin, range->end - range->begin) : "none";
      std::erase(part, '\0');
      return part;
    };
    const XmlDocument document = parse_xml(bytes, "main.xml", std::nullopt);
    const std::vector<XmlElement>& children = document.root.children;
    EXPECT_EQ(document.encoding, encoding);
    EXPECT_THAT((std::vector{at(document.comments.at(0).whole), at(children.at(0).content), children[0].text,
                             children[0].first_text, at(children.at(1).whole), at(children[1].content),
                             at(children.at(2).whole), children[2].place()}),
                ::testing::ElementsAre("<!--x-->", "1<!--y-->2<![CDATA[3]]>", "123", "12", "<c/>", "none",
                                       "none", "main.xml:2"));
  }
}

}  // namespace
}  // namespace fedq::queues
