// How commands declare their arguments. CLI11 does the work, but is slow to compile, so only
// command_line.cpp includes it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace fedq::cli {

enum class ExitCode { kSuccess = 0, kCheckFailed = 1, kBadInput = 2, kClusterFailed = 3, kRunFailed = 4 };

struct Argument {
  /// "-o,--output" for an option, or a bare word for a positional argument.
  std::string names;
  /// What the help calls an option's value.
  std::string value_name;
  std::string help;
};

/// Binds one command's arguments to variables, whose values on entry are the defaults. A positional argument
/// is required unless its variable is optional.
class Arguments {
 public:
  explicit Arguments(CLI::App& command) : command_(command) {}

  void flag(const std::string& names, const std::string& help, bool& given);
  void text(const Argument& argument, std::string& value);
  template <typename Text>
  void text(const Argument& argument, std::optional<Text>& value) {
    parsed(argument, [&value](const std::string& given) { value = given; });
  }
  /// A node label. No other value may be empty, but that is the default partition's.
  void label(const Argument& argument, std::optional<std::string>& value);
  /// An option may be repeated. A positional argument takes all that remain.
  void texts(const Argument& argument, std::vector<std::string>& values);
  void choice(const Argument& argument, const std::vector<std::string>& choices, std::string& value);
  template <typename Integer>
  void integer(const Argument& argument, int least, int most, Integer& value) {
    parsed_integer(argument, least, most, [&value](int given) { value = given; });
  }
  /// `take` reads the option's value, and may refuse it with an `InputError`.
  void parsed(const Argument& argument, const std::function<void(const std::string&)>& take);
  /// The same for an option that may be repeated.
  void each_parsed(const Argument& argument, const std::function<void(const std::string&)>& take);

 private:
  void parsed_integer(const Argument& argument, int least, int most, const std::function<void(int)>& take);

  CLI::App& command_;
};

struct Command {
  std::string name;
  std::string summary;
  /// Closes the command's help.
  std::string examples;
  std::function<void(Arguments&)> declare;
  std::function<ExitCode()> run;
};

/// A command from its plain `Options`, the function that binds them and the function that does the work.
template <typename Options>
Command make_command(std::string name, std::string summary, std::string examples,
                     void (*declare)(Arguments&, Options&), ExitCode (*run)(const Options&)) {
  const auto options = std::make_shared<Options>();
  return {std::move(name), std::move(summary), std::move(examples),
          [=](Arguments& arguments) { declare(arguments, *options); }, [=] { return run(*options); }};
}

/// Runs the command that the arguments name, or prints the help or the version.
/// Throws an `InputError` on bad usage.
ExitCode run_command_line(const std::vector<Command>& commands, const std::string& version, int argc,
                          const char* const* argv);

}  // namespace fedq::cli
