// JSON as people type it: comments, trailing commas, keys in any case, quoted numbers and stray spaces are
// accepted. Whatever is refused is an `InputError` that names the file, the line, the JSON path, the value
// and the rule.
//
//   json::Document document(json::Text::read(path));
//   const json::Value root = document.parse();
//   const auto [port, hosts] = root.fields({"port", "hosts"});
//   listen(root.require(port, "port").amount());
//   for (const json::Value host : hosts.elements()) add(host.text());
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fedq/json/decimal.h"
#include "fedq/json/text.h"
#include "fedq/model/error.h"
#include "fedq/model/messages.h"

namespace fedq::json {

class Document;
class Values;

enum class Type : std::uint8_t { kAbsent, kNull, kFalse, kTrue, kNumber, kString, kArray, kObject };
enum class OtherKeys { kRefuse, kIgnore };

/// One value in a flat list in which a container is followed by all that it holds.
struct Token {
  const char* key = nullptr;
  const char* text = nullptr;
  std::uint32_t key_size = 0;
  std::uint32_t text_size = 0;
  std::uint32_t extent = 1;  ///< How many tokens it takes up.
  Type type = Type::kAbsent;
};

std::string_view without_outer_spaces(std::string_view text);

/// Without the spaces around it. Inline, since it runs on every key and hardly any has them.
inline std::string_view trimmed(std::string_view text) {
  const auto is_visible_ascii = [](char letter) { return letter > ' ' && letter <= '~'; };
  const bool is_trim = text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()));
  return is_trim ? text : without_outer_spaces(text);
}

/// Whether a key is free for people's own notes.
inline bool is_remark(std::string_view key) {
  constexpr std::string_view kDescription = "description";
  return key.starts_with('_') ||
         (key.size() == kDescription.size() && equal_ignoring_case(key, kDescription));
}

/// A view into a `Document`, or the absent value of a key that is not there.
class Value {
 public:
  Value() = default;
  Value(const Document* document, const Token* token) : document_(document), token_(token) {}

  Type type() const { return token_->type; }
  bool is_absent() const { return type() == Type::kAbsent; }
  bool is_null() const { return type() == Type::kNull; }
  bool is_object() const { return type() == Type::kObject; }
  bool is_array() const { return type() == Type::kArray; }
  /// Whether it is there, and not null.
  explicit operator bool() const { return type() > Type::kNull; }

  /// Its key in the object that holds it, trimmed.
  std::string_view key() const { return trimmed({token_->key, token_->key_size}); }

  /// A string, or a number as it was written; trimmed, and not checked to be UTF-8.
  std::string_view text() const {
    if (type() != Type::kString && type() != Type::kNumber) refuse("expected a string");
    return trimmed({token_->text, token_->text_size});
  }
  /// The same with its outer spaces. Empty for a value of another type.
  std::string_view untrimmed_text() const { return {token_->text, token_->text_size}; }
  bool boolean() const;
  /// A whole number from 0 to 2^63 − 1.
  std::int64_t amount() const;
  /// A finite number.
  double number() const;
  /// `size` as an amount, where this value holds the number `written` and perhaps a unit. Refuses like
  /// `amount`.
  std::int64_t amount_of(const Decimal& written, const WholePart& size) const;

  /// These are empty for an absent or null value.
  Values elements() const;
  /// The caller has to refuse repeated keys; `entries` does it.
  Values members() const;
  /// The members of an object whose keys are names, so that their case counts.
  Values entries() const;

  /// The first member with that key in any case.
  Value find(std::string_view key) const;
  /// The members with those keys in any case. Refuses a repeated one. Remarks are skipped.
  template <std::size_t kCount>
  std::array<Value, kCount> fields(const std::string_view (&keys)[kCount],
                                   OtherKeys others = OtherKeys::kRefuse) const {
    std::array<Value, kCount> found;
    match(keys, others, found);
    return found;
  }
  /// Returns `field`, which is this object's member `key`, or refuses its absence.
  Value require(Value field, std::string_view key) const;

  /// The file, line and JSON path.
  std::string place() const;
  [[noreturn]] void refuse(std::string_view rule) const;
  /// Runs `action`, and adds this value's file, line and path to an `InputError` from it.
  template <typename Action>
  auto blame(const Action& action) const {
    try {
      return action();
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

 private:
  static constexpr Token kAbsent{};

  void match(std::span<const std::string_view> keys, OtherKeys others, std::span<Value> found) const;
  std::int64_t amount_in_any_form() const;
  Values contents(Type container, std::string_view rule) const;

  const Document* document_ = nullptr;
  const Token* token_ = &kAbsent;
};

/// What a container holds, for range-based `for`.
class Values {
 public:
  struct Iterator {
    const Document* document;
    const Token* token;

    Value operator*() const { return {document, token}; }
    void operator++() { token += token->extent; }
    bool operator==(const Iterator&) const = default;
  };

  Values(const Document* document, const Token* container) : document_(document), container_(container) {}
  Iterator begin() const { return {document_, container_ + 1}; }
  Iterator end() const { return {document_, container_ + container_->extent}; }
  bool empty() const { return container_->extent == 1; }

 private:
  const Document* document_;
  const Token* container_;
};

class Document {
 public:
  /// Takes the root, as far as it has been read, and one element. Both are valid only during the call.
  using ElementReader = std::function<void(Value root, Value element)>;

  struct StreamedArray {
    std::string_view key;
    ElementReader read;
  };

  explicit Document(Text text) : text_(std::move(text)) {}
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  /// Returns the root. Call one of these, once.
  Value parse() { return parse({}); }
  /// For large files: hands each element of these arrays of the root to its reader as soon as it is
  /// complete, and forgets it. They are empty in the result.
  Value parse(const std::vector<StreamedArray>& streamed);

  const std::string& source_name() const { return text_.source_name(); }

 private:
  friend class Value;
  class Tokenizer;

  std::string place(const Token* token) const;
  std::string path(const Token* token) const;
  std::size_t line(const char* position) const;

  Text text_;
  std::vector<Token> tokens_;
  std::size_t streamed_array_ = 0;  ///< Its token, or 0.
  std::size_t streamed_count_ = 0;
  /// Strings are unescaped where they lie, so the text gains line ends that the file does not have.
  std::vector<std::string_view> strings_with_line_ends_;
};

}  // namespace fedq::json
