#include "queues/xml_encoding.h"

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <new>
#include <optional>

#include <iconv.h>

#include "fedq/model/messages.h"

namespace fedq::queues {
namespace {

/// Java reads bytes that stand for no character as this one.
constexpr int kReplacementCharacter = 0xfffd;

struct CharacterDecoder {
  iconv_t converter;
  /// Of the character that each byte begins.
  std::array<int, 256> lengths{};

  /// Empty if the character has more bytes.
  std::optional<int> decode(const char* bytes, int length) const {
    std::array<char, 4> copy{};
    std::memcpy(copy.data(), bytes, length);
    std::array<wchar_t, 2> characters{};
    char* from = copy.data();
    char* to = reinterpret_cast<char*>(characters.data());
    std::size_t unread = length;
    std::size_t room = sizeof characters;
    const int fault = iconv(converter, &from, &unread, &to, &room) == SIZE_MAX ? errno : 0;
    iconv(converter, nullptr, nullptr, &to, &room);  // Some encodings hold a letter back for its accent.
    if (fault == EINVAL) return std::nullopt;
    return fault == 0 ? static_cast<int>(characters[0]) : kReplacementCharacter;
  }
};

}  // namespace

int describe_encoding(void* /*unused*/, const XML_Char* name, XML_Encoding* encoding) {
  iconv_t converter = iconv_open("WCHAR_T", name);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return XML_STATUS_ERROR;
  auto* const decoder = new (std::nothrow) CharacterDecoder{converter};
  if (decoder == nullptr) {
    iconv_close(converter);
    return XML_STATUS_ERROR;
  }
  const bool is_utf8_alias = equal_ignoring_case(name, "utf8");
  for (int byte = 0; byte < 256; ++byte) {
    const char first = static_cast<char>(byte);
    const std::optional<int> character = decoder->decode(&first, 1);
    decoder->lengths[byte] = is_utf8_alias && byte >= 0xe0 ? 3 : 2;
    encoding->map[byte] = character.value_or(-decoder->lengths[byte]);
  }
  encoding->data = decoder;
  encoding->convert = [](void* data, const char* bytes) {
    const auto* const own = static_cast<const CharacterDecoder*>(data);
    return own->decode(bytes, own->lengths[static_cast<unsigned char>(*bytes)]).value_or(-1);
  };
  encoding->release = [](void* data) {
    const auto* const own = static_cast<const CharacterDecoder*>(data);
    iconv_close(own->converter);
    delete own;
  };
  return XML_STATUS_OK;
}

}  // namespace fedq::queues
