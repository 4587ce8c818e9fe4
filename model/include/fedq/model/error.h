#pragma once

#include <stdexcept>

namespace fedq {

/// The base of everything that fedq throws. `what()` is a sentence for the user.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Input or options break a rule. The message names the place, the value and the rule.
class InputError : public Error {
 public:
  using Error::Error;
};

/// A sub-cluster could not be reached, read or changed.
class ClusterError : public Error {
 public:
  using Error::Error;
};

/// A solver could not produce a result that meets every rule.
class SolverError : public Error {
 public:
  using Error::Error;
};

/// An input that breaks no rule was too large for the memory at hand.
class MemoryError : public Error {
 public:
  using Error::Error;
};

}  // namespace fedq
