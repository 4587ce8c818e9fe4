#include "fedq/io/time.h"

#include <cctype>
#include <ctime>

#include <fmt/chrono.h>

#include "fedq/model/error.h"

namespace fedq {

Time parse_time(std::string_view text) {
  using namespace std::chrono;
  const InputError refusal(
      "expected a time with its zone, such as 2026-03-01T09:30:00Z or 2026-03-01T10:30:00+01:00");
  std::string clean(text);
  for (char& letter : clean) letter = letter == 't' || letter == 'T' ? ' ' : letter == 'z' ? 'Z' : letter;
  std::tm parts{};
  const char* rest = ::strptime(clean.c_str(), "%Y-%m-%d %H:%M:%S", &parts);
  if (rest == nullptr) throw InputError(refusal);
  milliseconds fraction{0};
  if (*rest == '.') {
    for (int unit = 100; std::isdigit(static_cast<unsigned char>(*++rest)) != 0; unit /= 10)
      fraction += milliseconds(unit * (*rest - '0'));
  }
  const year_month_day date = year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
  if (::strptime(rest, "%z", &parts) != clean.c_str() + clean.size() || !date.ok() ||
      abs(seconds(parts.tm_gmtoff)) >= days(1) || date.year() < year(1970) || date.year() > year(9998))
    throw InputError(refusal);
  return sys_days(date) + hours(parts.tm_hour) + minutes(parts.tm_min) +
         seconds(parts.tm_sec - parts.tm_gmtoff) + fraction;
}

std::string time_text(Time time) {
  const auto whole = std::chrono::floor<std::chrono::seconds>(time);
  return fmt::format("{:%FT%T}{}Z", fmt::gmtime(whole.time_since_epoch().count()),
                     time == whole ? "" : fmt::format(".{:03}", (time - whole).count()));
}

}  // namespace fedq
