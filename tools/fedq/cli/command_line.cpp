#include "command_line.h"

#include <algorithm>
#include <charconv>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "fedq/model/error.h"

namespace fedq::cli {
namespace {

/// An unset shell variable must not pass for a default.
std::string refuse_empty(const std::string& value) { return value.empty() ? "must not be empty" : ""; }

CLI::Option* describe(CLI::Option* option, const Argument& argument) {
  return option->description(argument.help)
      ->type_name(argument.value_name)
      ->required(option->get_positional())
      ->check(refuse_empty);
}

std::string names_of(const std::vector<Command>& commands) {
  std::string names;
  for (const Command& command : commands) names += (names.empty() ? "" : ", ") + command.name;
  return names;
}

/// In reverse, as CLI11 takes them. It would give `--partition=` the next word as its value, so that becomes
/// two.
std::vector<std::string> words_of(int argc, const char* const* argv) {
  std::vector<std::string> words;
  for (int position = argc - 1; position > 0; --position) {
    std::string_view word = argv[position];
    if (word.starts_with("--") && word.find('=') == word.size() - 1) {
      words.emplace_back();
      word.remove_suffix(1);
    }
    words.emplace_back(word);
  }
  return words;
}

void hand_over(const std::string& names, const std::string& given,
               const std::function<void(const std::string&)>& take) {
  try {
    take(given);
  } catch (const InputError& error) {
    throw CLI::ValidationError(names, fmt::format("\"{}\": {}", given, error.what()));
  }
}

}  // namespace

void Arguments::flag(const std::string& names, const std::string& help, bool& given) {
  command_.add_flag(names, given, help);
}

void Arguments::text(const Argument& argument, std::string& value) {
  describe(command_.add_option(argument.names, value), argument);
}

void Arguments::label(const Argument& argument, std::optional<std::string>& value) {
  const auto store = [&value](const std::string& given) { value = given; };
  command_.add_option_function<std::string>(argument.names, store, argument.help)
      ->type_name(argument.value_name);
}

void Arguments::texts(const Argument& argument, std::vector<std::string>& values) {
  CLI::Option* option = describe(command_.add_option(argument.names, values), argument);
  option->allow_extra_args(option->get_positional());
}

void Arguments::choice(const Argument& argument, const std::vector<std::string>& choices,
                       std::string& value) {
  describe(command_.add_option(argument.names, value), argument)->check([choices](const std::string& given) {
    const bool known = std::ranges::find(choices, given) != choices.end();
    return known ? "" : fmt::format("\"{}\" is not one of {}", given, fmt::join(choices, ", "));
  });
}

void Arguments::parsed_integer(const Argument& argument, int least, int most,
                               const std::function<void(int)>& take) {
  // CLI11's own conversion would read 010 as 8.
  const auto store = [take, least, most, names = argument.names](const std::string& given) {
    const char* const end = given.data() + given.size();
    int number = 0;
    const auto [stop, error] = std::from_chars(given.data(), end, number);
    if (error != std::errc() || stop != end || number < least || number > most) {
      throw CLI::ValidationError(
          names, fmt::format("\"{}\" is not a whole number from {} to {}", given, least, most));
    }
    take(number);
  };
  describe(command_.add_option_function<std::string>(argument.names, store), argument);
}

void Arguments::parsed(const Argument& argument, const std::function<void(const std::string&)>& take) {
  const auto store = [take, names = argument.names](const std::string& given) {
    hand_over(names, given, take);
  };
  describe(command_.add_option_function<std::string>(argument.names, store), argument)->required(false);
}

void Arguments::each_parsed(const Argument& argument, const std::function<void(const std::string&)>& take) {
  const auto store = [take, names = argument.names](const std::vector<std::string>& all) {
    for (const std::string& given : all) hand_over(names, given, take);
  };
  describe(command_.add_option_function<std::vector<std::string>>(argument.names, store), argument)
      ->allow_extra_args(false);
}

ExitCode run_command_line(const std::vector<Command>& commands, const std::string& version, int argc,
                          const char* const* argv) {
  CLI::App program("Global queues for a Hadoop YARN federation.", "fedq");
  program.set_version_flag("--version", "fedq " + version, "Print the version and exit");
  program.require_subcommand(1);
  program.get_formatter()->label("SUBCOMMAND", "COMMAND");
  program.get_formatter()->label("Positionals", "Arguments");
  program.get_formatter()->label("REQUIRED", "");
  program.footer(
      "\"fedq COMMAND --help\" describes a command.\n"
      "Exit codes: 0 success, 1 a check failed, 2 bad usage or input, 3 a cluster could not be read or "
      "changed,\n"
      "4 a failure at run time, such as a busy port, a full disk or a lack of memory.");
  for (const Command& command : commands) {
    Arguments arguments(*program.add_subcommand(command.name, command.summary)
                             ->group("Commands")
                             ->footer("Examples:\n" + command.examples));
    command.declare(arguments);
  }
  const auto chosen = [&] {
    return std::ranges::find_if(commands,
                                [&](const Command& command) { return program.got_subcommand(command.name); });
  };

  try {
    program.parse(words_of(argc, argv));
  } catch (const CLI::Success& request) {
    program.exit(request);
    return ExitCode::kSuccess;
  } catch (const CLI::ParseError& error) {
    if (chosen() != commands.end()) {
      // A stray URL may hold a password or a token.
      const bool quotes_url = std::string_view(error.what()).find("://") != std::string_view::npos;
      throw InputError(
          fmt::format("{}; see \"fedq {} --help\"",
                      quotes_url ? "a URL is out of place: it belongs in --rm ID=URL[,URL]" : error.what(),
                      chosen()->name));
    }
    const std::string fault = argc > 1 ? fmt::format("\"{}\" is not a command", argv[1]) : "no command given";
    throw InputError(fmt::format("{}; choose from {}, or see \"fedq --help\"", fault, names_of(commands)));
  }
  return chosen()->run();
}

}  // namespace fedq::cli
