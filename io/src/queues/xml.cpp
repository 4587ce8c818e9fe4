// Expat opens no file and no socket. It asks for each one that a document names, and gets it from a
// `ConfinedFolder`.
#include "queues/xml.h"

#include <algorithm>
#include <charconv>
#include <exception>
#include <new>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "fedq/model/error.h"
#include "fedq/model/messages.h"

#include "queues/confined_folder.h"
#include "queues/xml_encoding.h"

namespace fedq::queues {
namespace {

/// Twice the levels of queues.
constexpr std::size_t kMostXmlDepth = 128;
/// Elements, attributes and comments.
constexpr std::size_t kMostXmlNodes = 1'000'000;
/// Expat follows nested entities by recursion.
constexpr std::size_t kMostXmlEntities = 500;
constexpr std::size_t kMostXmlFiles = 1'000;
constexpr std::size_t kMostNestedXmlFiles = 16;
/// Entities may always add this much, and otherwise as much as there was.
constexpr std::size_t kFreeExpansion = std::size_t{4} << 20;

using OwnedParser = std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)>;

OwnedParser own_parser(XML_Parser parser) {
  if (parser == nullptr) throw std::bad_alloc();
  return {parser, XML_ParserFree};
}

std::string without_percent_escapes(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char* const digits = text.data() + i + 1;
    unsigned char byte = 0;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2 && byte != 0;
    plain += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

/// A system identifier is a URI. An `href` is one only if it has a scheme.
std::filesystem::path local_path_of(std::string_view name, bool is_uri) {
  constexpr std::string_view kLocal = "file:";
  if (equal_ignoring_case(name.substr(0, kLocal.size()), kLocal)) {
    name.remove_prefix(kLocal.size());
    if (name.starts_with("///")) name.remove_prefix(2);
    is_uri = true;
  }
  if (name.find(':') < name.find('/') || name.starts_with("//"))
    throw InputError("it is a URL, and only files in the file's folder are read");
  return is_uri ? without_percent_escapes(name) : std::string(name);
}

/// The encoding that the first bytes show, if it is UTF-16.
std::optional<std::string> wide_encoding_of(std::string_view bytes) {
  if (bytes.size() < 2) return std::nullopt;
  if (bytes.starts_with("\xff\xfe") || bytes[1] == '\0') return "UTF-16LE";
  if (bytes.starts_with("\xfe\xff") || bytes[0] == '\0') return "UTF-16BE";
  return std::nullopt;
}

/// A file that is being parsed.
struct XmlInput {
  std::string_view bytes;
  std::shared_ptr<const std::string> name;
  /// Relative to the folder, or absolute. Empty for the main file.
  std::filesystem::path path;
  std::filesystem::path real_path;
  XML_Parser parser = nullptr;
  /// That of the document to which an external entity belongs, or else its own.
  XML_Parser document_parser = nullptr;
  std::string encoding = "UTF-8";
  std::size_t first_depth = 0;
};

struct OpenElement {
  XmlElement element;
  std::set<std::string> prefixes;
  bool has_first_node = false;
  /// An `xi:include` whose file was there.
  bool is_found = false;
  /// The fallback of such an include, and all in it.
  bool is_unused = false;
};

class XmlTreeBuilder {
 public:
  explicit XmlTreeBuilder(const std::optional<std::filesystem::path>& folder) : folder_name_(folder) {}

  XmlDocument build(std::string_view bytes, std::string_view source_name) && {
    open_.emplace_back();
    parse_document({.bytes = bytes, .name = std::make_shared<const std::string>(printable(source_name))});
    document_.root = std::move(open_.front().element.children.front());
    return std::move(document_);
  }

 private:
  /// A member as one of expat's handlers. No exception may pass through expat, so it is kept for `parse`.
  template <auto kMember, typename... Arguments>
  static void handle(void* builder, Arguments... arguments) {
    auto& self = *static_cast<XmlTreeBuilder*>(builder);
    if (self.fault_) return;
    XML_Parser parser = self.inputs_.back().parser;
    try {
      (self.*kMember)(arguments...);
    } catch (...) {
      self.fault_ = std::current_exception();
      XML_StopParser(parser, XML_FALSE);
    }
  }

  static int handle_external_entity(XML_Parser parser, const char* context, const char* base,
                                    const char* system_id, const char* /*public_id*/) {
    void* const builder = XML_GetUserData(parser);
    handle<&XmlTreeBuilder::read_entity>(builder, context, base, system_id);
    return static_cast<XmlTreeBuilder*>(builder)->fault_ ? XML_STATUS_ERROR : XML_STATUS_OK;
  }

  void parse_document(XmlInput input) {
    const OwnedParser owned = own_parser(XML_ParserCreate(nullptr));
    XML_Parser parser = input.parser = input.document_parser = owned.get();
    XML_SetUserData(parser, this);
    XML_SetXmlDeclHandler(parser, handle<&XmlTreeBuilder::declare>);
    XML_SetEndDoctypeDeclHandler(parser, handle<&XmlTreeBuilder::note_doctype>);
    XML_SetElementHandler(parser, handle<&XmlTreeBuilder::open>, handle<&XmlTreeBuilder::close>);
    XML_SetCharacterDataHandler(parser, handle<&XmlTreeBuilder::add_text>);
    XML_SetCdataSectionHandler(parser, handle<&XmlTreeBuilder::open_cdata>,
                               handle<&XmlTreeBuilder::end_node>);
    XML_SetProcessingInstructionHandler(parser, handle<&XmlTreeBuilder::skip_instruction>);
    XML_SetCommentHandler(parser, handle<&XmlTreeBuilder::add_comment>);
    XML_SetEntityDeclHandler(parser, handle<&XmlTreeBuilder::count_entity>);
    XML_SetSkippedEntityHandler(parser, handle<&XmlTreeBuilder::refuse_entity>);
    XML_SetExternalEntityRefHandler(parser, handle_external_entity);
    XML_SetParamEntityParsing(parser, XML_PARAM_ENTITY_PARSING_ALWAYS);
    XML_SetUnknownEncodingHandler(parser, describe_encoding, nullptr);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, 2);
    parse(std::move(input));
  }

  void parse(XmlInput input) {
    XML_Parser parser = input.parser;
    const std::string_view bytes = input.bytes;
    file_bytes_ += bytes.size();
    if (file_bytes_ > kMostXmlBytes) {
      throw InputError(
          fmt::format("{}: the XML is larger than the limit of {} MiB", *input.name, kMostXmlBytes >> 20));
    }
    XML_SetBillionLaughsAttackProtectionActivationThreshold(input.document_parser,
                                                            file_bytes_ + kFreeExpansion);
    XML_SetBase(parser, input.path.c_str());
    input.first_depth = open_.size();
    if (auto wide = wide_encoding_of(bytes)) input.encoding = *std::move(wide);
    inputs_.push_back(std::move(input));
    const XML_Status status = XML_Parse(parser, bytes.data(), static_cast<int>(bytes.size()), XML_TRUE);
    if (fault_) std::rethrow_exception(fault_);
    if (status != XML_STATUS_OK) refuse(cause_of(XML_GetErrorCode(parser)));
    if (inputs_.size() == 1) document_.encoding = inputs_.back().encoding;
    inputs_.pop_back();
  }

  std::string cause_of(XML_Error error) const {
    const XmlInput& input = inputs_.back();
    const XmlElement& last = open_.back().element;
    switch (error) {
      case XML_ERROR_NO_MEMORY:
        throw std::bad_alloc();
      case XML_ERROR_MISPLACED_XML_PI:
        return "nothing may come before the declaration <?xml …?>, not even a blank line or a comment";
      case XML_ERROR_TAG_MISMATCH:
      case XML_ERROR_NO_ELEMENTS:
        if (open_.size() == input.first_depth) return "there is no XML element";
        return fmt::format("the <{}> of line {} is not closed", printable(last.name), last.line);
      case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
        return "only comments may follow the top-level element";
      case XML_ERROR_UNKNOWN_ENCODING:
        return fmt::format("the encoding {} is unknown", in_quotes(input.encoding));
      case XML_ERROR_INCORRECT_ENCODING:
        return "the file is not saved in the encoding that it declares";
      case XML_ERROR_AMPLIFICATION_LIMIT_BREACH:
        return fmt::format("entities expand past the limit of {} MiB", kFreeExpansion >> 20);
      case XML_ERROR_INVALID_TOKEN:
        return cause_of_invalid_token();
      default:
        return fmt::format("this is not well-formed XML: {}", XML_ErrorString(error));
    }
  }

  std::string cause_of_invalid_token() const {
    const XmlInput& input = inputs_.back();
    const std::size_t at = std::min(event().begin, input.bytes.size());
    if (input.bytes.substr(0, at).ends_with("--")) return R"(a comment may not have "--" in it)";
    if (equal_ignoring_case(input.encoding, "UTF-8") && !is_utf8(input.bytes))
      return "the file is not UTF-8: save it so, or name its encoding in the declaration <?xml …?>";
    return fmt::format(
        "this is not well-formed XML at column {}: in text, write & as &amp; and < as &lt;, and put an "
        "attribute in plain quotes",
        XML_GetCurrentColumnNumber(input.parser) + 1);
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    const XmlInput& input = inputs_.back();
    throw InputError(fmt::format("{}:{}: {}", *input.name, XML_GetCurrentLineNumber(input.parser), cause));
  }

  void count(std::size_t& counter, std::size_t more, std::size_t most, std::string_view what) const {
    counter += more;
    if (counter > most) refuse(fmt::format("there are more {} than the limit of {}", what, most));
  }

  ByteRange event() const {
    XML_Parser parser = inputs_.back().parser;
    const auto begin = static_cast<std::size_t>(XML_GetCurrentByteIndex(parser));
    return {begin, begin + static_cast<std::size_t>(XML_GetCurrentByteCount(parser))};
  }

  /// Within an internal entity, expat gives the place of the reference, which begins with & or %.
  bool is_in_main_file() const {
    if (inputs_.size() > 1) return false;
    const std::string_view from = inputs_.back().bytes.substr(event().begin);
    return from.starts_with('<') || from.starts_with(std::string_view("\0<", 2));
  }

  void declare(const char* version, const char* encoding, int /*standalone*/) {
    if (const std::string_view number = version != nullptr ? version : "1.0";
        number != "1.0" && number != "1.1")
      refuse(fmt::format(R"(the XML version is {}, and must be "1.0" or "1.1")", in_quotes(number)));
    if (XmlInput& input = inputs_.back(); encoding != nullptr && !wide_encoding_of(input.bytes))
      input.encoding = encoding;
  }

  /// The Fair Scheduler's parser knows neither namespaces nor includes.
  bool is_in_allocations() const { return open_.size() > 1 && open_[1].element.name == "allocations"; }

  bool is_include(const XmlElement& element) const {
    return element.name == "include" && element.attributes.contains("href") && !is_in_allocations();
  }

  void note_doctype() { document_.has_doctype = document_.has_doctype || inputs_.size() == 1; }

  void open(const char* tag, const char** attributes) {
    if (open_.size() > kMostXmlDepth)
      refuse(fmt::format("elements are nested deeper than the limit of {}", kMostXmlDepth));
    count_node(0);
    end_node();
    OpenElement& opened =
        open_.emplace_back(OpenElement{.is_unused = open_.back().is_found || open_.back().is_unused});
    for (; *attributes != nullptr; attributes += 2) add_attribute(opened, attributes[0], attributes[1]);
    XmlElement& element = opened.element;
    name_element(element, tag);
    element.source_name = inputs_.back().name;
    element.line = XML_GetCurrentLineNumber(inputs_.back().parser);
    if (is_in_main_file()) element.whole = event();
    if (is_include(element) && !opened.is_unused) include(std::string(element.attributes.at("href")));
  }

  /// A DTD's default attributes multiply what a file has, past expat's own count.
  void count_node(std::size_t bytes) {
    count(nodes_, 1, kMostXmlNodes, "elements, attributes and comments");
    count(attribute_bytes_, bytes, kMostXmlBytes, "bytes in attributes");
  }

  void add_attribute(OpenElement& opened, std::string_view name, std::string_view value) {
    constexpr std::string_view kDeclaration = "xmlns:";
    count_node(name.size() + value.size());
    if (name.starts_with(kDeclaration)) {
      opened.prefixes.emplace(name.substr(kDeclaration.size()));
    } else if (name != "xmlns") {
      opened.element.attributes.emplace(name, value);
    }
  }

  void name_element(XmlElement& element, std::string_view tag) const {
    const std::size_t colon = tag.find(':');
    element.name = tag.substr(colon + 1);
    if (colon == std::string_view::npos) return;
    element.prefix = tag.substr(0, colon);
    const auto declares = [&](const OpenElement& above) { return above.prefixes.contains(element.prefix); };
    if (!is_in_allocations() && std::ranges::none_of(open_, declares)) {
      refuse(fmt::format("<{}> needs an attribute xmlns:{} on it or above it", printable(tag),
                         printable(element.prefix)));
    }
  }

  void close(const char* /*tag*/) {
    OpenElement closed = std::move(open_.back());
    open_.pop_back();
    if (closed.is_unused) return;
    XmlElement& element = closed.element;
    if (const ByteRange end_tag = event(); element.whole && end_tag.end > element.whole->end) {
      element.content = ByteRange{element.whole->end, end_tag.begin};
      element.whole->end = end_tag.end;
    }
    if (is_include(element)) {
      replace_include(std::move(closed));
    } else {
      open_.back().element.children.push_back(std::move(element));
    }
  }

  void add_text(const char* text, int size) {
    OpenElement& last = open_.back();
    last.element.text.append(text, size);
    if (!last.has_first_node) last.element.first_text.append(text, size);
  }

  void end_node() { open_.back().has_first_node = true; }
  void skip_instruction(const char* /*target*/, const char* /*data*/) { end_node(); }
  void open_cdata() {
    if (!open_.back().element.first_text.empty()) end_node();
  }

  void add_comment(const char* text) {
    count_node(0);
    if (is_in_main_file()) document_.comments.push_back({text, event()});
  }

  void count_entity(const char* /*name*/, int /*is_parameter*/, const char* /*value*/, int /*size*/,
                    const char* /*base*/, const char* /*system_id*/, const char* /*public_id*/,
                    const char* /*notation*/) {
    count(entities_, 1, kMostXmlEntities, "entities");
  }

  void refuse_entity(const char* name, int /*is_parameter*/) const {
    refuse(fmt::format("the entity {} is not declared", in_quotes(name)));
  }

  void read_entity(const char* context, const char* base, const char* system_id) {
    std::string bytes;
    std::optional<XmlInput> input = read_file(system_id, base, true, bytes);
    if (!input) refuse(fmt::format("cannot read {}: there is no such file", in_quotes(system_id)));
    const OwnedParser owned =
        own_parser(XML_ExternalEntityParserCreate(inputs_.back().parser, context, nullptr));
    input->parser = owned.get();
    input->document_parser = inputs_.back().document_parser;
    parse(*std::move(input));
  }

  void include(const std::string& href) {
    if (open_.size() == 2) refuse("the top-level element may not be an include");
    std::string bytes;
    std::optional<XmlInput> input = read_file(href, inputs_.back().path, false, bytes);
    if (!input) return;
    parse_document(*std::move(input));
    open_.back().is_found = true;
  }

  void replace_include(OpenElement include) {
    const auto is_fallback = [](const XmlElement& child) { return child.name == "fallback"; };
    if (!include.is_found && std::ranges::none_of(include.element.children, is_fallback)) {
      throw InputError(fmt::format("{}: cannot read {}: there is no such file, and no fallback",
                                   include.element.place(),
                                   in_quotes(include.element.attributes.at("href"))));
    }
    const auto adopt = [&](XmlElement& element) {
      element.is_included = true;
      open_.back().element.children.push_back(std::move(element));
    };
    for (XmlElement& child : include.element.children) {
      if (is_fallback(child)) {
        std::ranges::for_each(child.children, adopt);
      } else {
        adopt(child);
      }
    }
  }

  /// Empty if it would be in the folder, and is not. `base` is the file that names it.
  std::optional<XmlInput> read_file(std::string_view name, const std::filesystem::path& base, bool is_entity,
                                    std::string& bytes) {
    count(files_, 1, kMostXmlFiles, "included files");
    try {
      std::optional<XmlInput> input = find_file(local_path_of(name, is_entity), base, is_entity);
      if (!input) return std::nullopt;
      if (std::ranges::count(inputs_, input->real_path, &XmlInput::real_path) > 0)
        throw InputError("it includes itself");
      if (inputs_.size() > kMostNestedXmlFiles)
        throw InputError(fmt::format("files are nested deeper than the limit of {}", kMostNestedXmlFiles));
      bytes = ConfinedFolder::read(input->real_path, kMostXmlBytes - file_bytes_);
      input->bytes = bytes;
      return input;
    } catch (const InputError& error) {
      refuse(fmt::format("cannot read {}: {}", in_quotes(name), error.what()));
    }
  }

  std::optional<XmlInput> find_file(const std::filesystem::path& name, const std::filesystem::path& base,
                                    bool is_entity) {
    if (!folder_name_) throw InputError("only a file on disk can name other files");
    if (!folder_) folder_.emplace(*folder_name_);
    // Hadoop first looks for an include on its class path, which has the folder.
    const bool is_on_class_path =
        !is_entity && std::count(name.begin(), name.end(), "..") == 0 && folder_->find(name);
    const std::filesystem::path path = is_on_class_path ? name : base.parent_path() / name;
    std::optional<std::filesystem::path> real_path = folder_->find(path);
    if (!real_path) return std::nullopt;
    const std::string shown = printable((*folder_name_ / path).lexically_normal().string());
    return XmlInput{
        .name = std::make_shared<const std::string>(shown), .path = path, .real_path = *std::move(real_path)};
  }

  std::optional<std::filesystem::path> folder_name_;
  std::optional<ConfinedFolder> folder_;
  std::vector<XmlInput> inputs_;
  /// The first stands for the document.
  std::vector<OpenElement> open_;
  XmlDocument document_;
  std::exception_ptr fault_;
  std::size_t file_bytes_ = 0;
  std::size_t attribute_bytes_ = 0;
  std::size_t nodes_ = 0;
  std::size_t entities_ = 0;
  std::size_t files_ = 0;
};

}  // namespace

std::string XmlElement::place() const {
  return fmt::format("{}:{}", source_name ? printable(*source_name) : "", line);
}

XmlDocument parse_xml(std::string_view bytes, std::string_view source_name,
                      const std::optional<std::filesystem::path>& folder) {
  return XmlTreeBuilder(folder).build(bytes, source_name);
}

}  // namespace fedq::queues
