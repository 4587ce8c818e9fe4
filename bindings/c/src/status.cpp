#include "status.h"

#include <algorithm>
#include <array>
#include <new>

#include "names.h"

namespace fedq::c {
namespace {

/// Fixed, so that reporting a failure cannot fail.
thread_local std::array<char, 2048> last_error{};

bool continues_a_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

}  // namespace

fedq_status fail(fedq_status status, std::string_view reason) noexcept {
  std::size_t size = std::min(reason.size(), last_error.size() - 1);
  while (size > 0 && size < reason.size() && continues_a_character(reason[size])) --size;
  *std::copy_n(reason.begin(), size, last_error.begin()) = '\0';
  return status;
}

fedq_status fail_by_exception() noexcept {
  try {
    throw;
  } catch (const NotFound& error) {
    return fail(FEDQ_NOT_FOUND, error.what());
  } catch (const SolverError& error) {
    return fail(FEDQ_SOLVER_FAILED, error.what());
  } catch (const MemoryError& error) {
    return fail(FEDQ_OUT_OF_MEMORY, error.what());
  } catch (const Error& error) {
    // The input breaks a rule, or its file cannot be read.
    return fail(FEDQ_BAD_INPUT, error.what());
  } catch (const std::bad_alloc&) {
    return fail(FEDQ_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(FEDQ_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(FEDQ_INTERNAL_ERROR, "an unknown failure");
  }
}

}  // namespace fedq::c

const char* fedq_last_error() { return fedq::c::last_error.data(); }
