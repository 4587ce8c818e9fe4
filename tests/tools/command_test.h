#pragma once

#include <cstdlib>
#include <string>

#include <gmock/gmock.h>
#include <sys/wait.h>

#include "support/scratch_folder.h"

namespace fedq::test {

struct Reply {
  int exit_code = 0;
  std::string out;
  std::string err;

  /// `out` with every run of spaces as one, to compare rows without their alignment.
  std::string words() const {
    std::string text;
    for (const char character : out) {
      if (character != ' ' || !text.ends_with(' ')) text += character;
    }
    return text;
  }
};

/// Runs the real program as a user would: from a shell, in a scratch folder.
class CommandTest : public ::testing::Test {
 protected:
  /// `fedq` is on the path, and $S is the folder of the bundled scenarios.
  Reply run(const std::string& script) const {
    streams_.write("script", script);
    ::setenv("BIN", std::filesystem::path(FEDQ_PROGRAM).parent_path().c_str(), 1);
    ::setenv("S", FEDQ_SOURCE_DIR "/scenarios", 1);
    ::setenv("WORK", folder.path().c_str(), 1);
    ::setenv("STREAMS", streams_.path().c_str(), 1);
    ::setenv("XDG_STATE_HOME", state_home.path().c_str(), 1);
    const int status = std::system(
        R"(cd "$WORK" && PATH="$BIN:$PATH" sh "$STREAMS/script" </dev/null >"$STREAMS/out" 2>"$STREAMS/err")");
    return {WEXITSTATUS(status), streams_.read("out"), streams_.read("err")};
  }

  Reply succeed(const std::string& script) const {
    Reply reply = run(script);
    EXPECT_EQ(reply.exit_code, 0) << script << '\n' << reply.out << reply.err;
    return reply;
  }

  void expect_refusal(const std::string& script, const std::string& cause, int exit_code = 2) const {
    SCOPED_TRACE(script);
    const Reply reply = run(script);
    EXPECT_EQ(reply.exit_code, exit_code);
    EXPECT_EQ(reply.out, "");
    EXPECT_THAT(reply.err, ::testing::HasSubstr(cause));
  }

  ScratchFolder folder;
  ScratchFolder state_home;

 private:
  ScratchFolder streams_;
};

}  // namespace fedq::test
