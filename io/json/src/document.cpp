#include "fedq/json/document.h"

#include <algorithm>
#include <cassert>
#include <new>
#include <utility>

#include <fmt/core.h>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include "fedq/model/limits.h"
#include "fedq/model/messages.h"

namespace fedq::json {
namespace {

/// A level of queues takes an array and an object. Stopping here also bounds the parser's recursion.
constexpr std::size_t kDeepest = 2 * limits::kLevels + 32;

// NaN and Infinity get through the parser so that they are refused with their path.
constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNumbersAsStringsFlag |
                            rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
                            rapidjson::kParseNanAndInfFlag;

bool is_plain_key(std::string_view key) {
  return !key.empty() && key.find_first_of(".[]\"' ") == std::string_view::npos;
}

}  // namespace

/// Receives RapidJSON's events, under the names that it calls.
class Document::Tokenizer : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Tokenizer> {
 public:
  Tokenizer(Document& document, const std::vector<StreamedArray>& streamed)
      : document_(document), tokens_(document.tokens_), streamed_(streamed) {}

  bool Null() { return scalar(Type::kNull); }
  bool Bool(bool value) { return scalar(value ? Type::kTrue : Type::kFalse); }
  bool RawNumber(const char* text, unsigned size, bool /*copy*/) { return scalar(Type::kNumber, text, size); }
  bool String(const char* text, unsigned size, bool /*copy*/) {
    if (std::find(text, text + size, '\n') != text + size)
      document_.strings_with_line_ends_.emplace_back(text, size);
    return scalar(Type::kString, text, size);
  }
  bool Key(const char* text, unsigned size, bool /*copy*/) {
    key_ = text;
    key_size_ = size;
    return true;
  }
  bool StartObject() { return open(Type::kObject); }
  bool StartArray() { return open(Type::kArray); }
  bool EndObject(unsigned /*count*/) { return close(); }
  bool EndArray(unsigned /*count*/) { return close(); }

  /// Names where parsing stopped.
  std::string path_so_far() {
    if (open_.empty()) return "$";
    if (key_ != nullptr) add(Type::kNull, nullptr, 0);
    const bool is_member = tokens_.back().type == Type::kNull && tokens_.back().key != nullptr;
    extend_open_containers();
    return document_.path(is_member ? &tokens_.back() : &tokens_[open_.back()]);
  }

 private:
  void add(Type type, const char* text, unsigned size) {
    Token& token = tokens_.emplace_back();
    token.key = std::exchange(key_, nullptr);
    token.key_size = std::exchange(key_size_, 0);
    token.text = text;
    token.text_size = size;
    token.type = type;
  }

  bool scalar(Type type, const char* text = nullptr, unsigned size = 0) {
    add(type, text, size);
    if (open_.size() == 2) stream_element();
    return true;
  }

  bool open(Type type) {
    if (type == Type::kArray && open_.size() == 1) stream_if_asked();
    open_.push_back(tokens_.size());
    add(type, nullptr, 0);
    if (open_.size() > kDeepest) refuse_depth();
    return true;
  }

  void stream_if_asked() {
    for (const StreamedArray& array : streamed_) {
      if (key_ == nullptr || !equal_ignoring_case(trimmed({key_, key_size_}), array.key)) continue;
      read_ = &array.read;
      document_.streamed_array_ = tokens_.size();
      document_.streamed_count_ = 0;
    }
  }

  [[noreturn]] void refuse_depth() {
    extend_open_containers();
    Value(&document_, &tokens_.back())
        .refuse(
            fmt::format("this is nested too deeply; queues nest at most {} levels deep", limits::kLevels));
  }

  bool close() {
    tokens_[open_.back()].extent = tokens_.size() - open_.back();
    open_.pop_back();
    if (open_.size() == 2) stream_element();
    return true;
  }

  void extend_open_containers() {
    for (const std::size_t container : open_) tokens_[container].extent = tokens_.size() - container;
  }

  void stream_element() {
    const std::size_t array = open_.back();
    if (array != document_.streamed_array_) return;
    extend_open_containers();
    (*read_)(Value(&document_, tokens_.data()), Value(&document_, &tokens_[array + 1]));
    tokens_.resize(array + 1);
    ++document_.streamed_count_;
  }

  Document& document_;
  std::vector<Token>& tokens_;
  const std::vector<StreamedArray>& streamed_;
  const ElementReader* read_ = nullptr;
  std::vector<std::size_t> open_;
  const char* key_ = nullptr;
  unsigned key_size_ = 0;
};

Value Document::parse(const std::vector<StreamedArray>& streamed) try {
  assert(tokens_.empty() && "parsing overwrites the text, so it happens once");
  Tokenizer tokenizer(*this, streamed);
  rapidjson::InsituStringStream stream(text_.data());
  const rapidjson::ParseResult result = rapidjson::Reader().Parse<kFlags>(stream, tokenizer);
  const std::size_t stop = std::min(result.IsError() ? result.Offset() : stream.Tell(), text_.size());
  if (!result.IsError() && stop == text_.size()) return {this, tokens_.data()};

  if (result.Code() == rapidjson::kParseErrorDocumentEmpty && stop == text_.size()) {
    throw InputError(fmt::format("{}: is empty, but should hold JSON", source_name()));
  }
  const std::string_view rest = std::string_view(text_.data(), text_.size()).substr(stop, 24);
  const std::string found =
      rest.empty() ? "at the end of the file"
                   : fmt::format("at {}", in_quotes(rest.substr(0, rest.find_first_of("\r\n", 1))));
  if (rest.starts_with('\0')) {
    throw InputError(
        fmt::format("{}:{}: not valid JSON: there is a zero byte", source_name(), line(&rest.front())));
  }
  throw InputError(fmt::format("{}:{}: {}: not valid JSON {}: {}", source_name(), line(text_.data() + stop),
                               tokenizer.path_so_far(), found, rapidjson::GetParseError_En(result.Code())));
} catch (const std::bad_alloc&) {
  tokens_ = std::vector<Token>();
  throw MemoryError(fmt::format("{}: there is not enough memory to read it", source_name()));
}

std::string Document::place(const Token* token) const {
  // Only keys, strings and numbers know where they stand.
  const auto position = [](const Token& known) { return known.key != nullptr ? known.key : known.text; };
  const Token* const end = token + token->extent;
  const Token* const first = std::find_if(token, end, position);
  return fmt::format("{}{}: {}", source_name(),
                     first == end ? "" : fmt::format(":{}", line(position(*first))), path(token));
}

std::string Document::path(const Token* token) const {
  std::string steps = "$";
  for (const Token* container = tokens_.data(); container != token;) {
    std::size_t position =
        streamed_array_ != 0 && container == &tokens_[streamed_array_] ? streamed_count_ : 0;
    const Token* child = container + 1;
    for (; child + child->extent <= token; child += child->extent) ++position;
    const std::string_view key(child->key, child->key_size);
    if (container->type == Type::kArray) {
      steps += fmt::format("[{}]", position);
    } else {
      steps += is_plain_key(key) ? fmt::format(".{}", printable(key)) : fmt::format("[{}]", in_quotes(key));
    }
    container = child;
  }
  return printable(steps);
}

std::size_t Document::line(const char* position) const {
  std::size_t number = 1 + std::count<const char*>(text_.data(), position, '\n');
  for (const std::string_view text : strings_with_line_ends_) {
    if (text.data() < position) number -= std::count(text.begin(), text.end(), '\n');
  }
  return number;
}

}  // namespace fedq::json
