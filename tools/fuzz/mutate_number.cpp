// Most changes to bytes break the syntax and never reach the solver, so half of all changes replace one
// number.
#include <algorithm>
#include <cstdint>
#include <random>
#include <string>

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size, std::size_t capacity);

namespace {

/// Small, of any size, or next to a power of two.
std::uint64_t awkward_number(std::mt19937_64& random) {
  const std::uint64_t shift = random() % 63;
  switch (random() % 4) {
    case 0:
      return random() % 4;
    case 1:
      return random() % 101;
    case 2:
      return random() >> (shift + 1);
    default:
      return (std::uint64_t{1} << shift) + random() % 3 - 1;
  }
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size, std::size_t capacity,
                                               unsigned seed) {
  constexpr const char* kDigits = "0123456789";
  std::mt19937_64 random(seed);
  std::string text(reinterpret_cast<const char*>(bytes), size);
  const std::size_t digit = text.find_first_of(kDigits, random() % (size + 1));
  if (digit == std::string::npos || random() % 2 == 0) return LLVMFuzzerMutate(bytes, size, capacity);

  const std::size_t start = text.find_last_not_of(kDigits, digit) + 1;
  text.replace(start, text.find_first_not_of(kDigits, digit) - start, std::to_string(awkward_number(random)));
  return text.copy(reinterpret_cast<char*>(bytes), capacity);
}
