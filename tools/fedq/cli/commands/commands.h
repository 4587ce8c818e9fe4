// To add a command, write its file in this folder and name it twice here.
#pragma once

#include <vector>

#include "command_line.h"

namespace fedq::cli {

Command solve_command();
Command explain_command();
Command diff_command();
Command losses_command();
Command batch_command();
Command rebalance_command();
Command weights_command();
Command snapshot_command();
Command audit_command();
Command watch_command();
Command apply_command();
Command serve_command();
Command report_command();

/// In the order of the help.
inline std::vector<Command> all_commands() {
  return {
      solve_command(),     explain_command(), diff_command(),     losses_command(), batch_command(),
      rebalance_command(), weights_command(), snapshot_command(), audit_command(),  watch_command(),
      apply_command(),     serve_command(),   report_command(),
  };
}

}  // namespace fedq::cli
