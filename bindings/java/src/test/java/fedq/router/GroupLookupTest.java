package fedq.router;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.time.Duration;
import java.util.Collections;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class GroupLookupTest {
  @Test
  @Timeout(120)
  void silentDirectoriesHoldUpNobodyAndAreAskedAgainLater() throws Exception {
    Semaphore answers = new Semaphore(0);
    GroupLookup lookup =
        new GroupLookup(
            user -> {
              answers.acquireUninterruptibly();
              return Collections.singletonList("staff");
            },
            Duration.ofMillis(20));
    for (int call = 0; call < 100; call++) {
      assertFalse(lookup.groupsOf("ada").isPresent());
    }
    assertEquals(1, PolicyTest.threadsNamed("fedq-groups"));
    for (int user = 0; user < 100; user++) {
      assertFalse(lookup.groupsOf("user" + user).isPresent());
    }
    assertEquals(16, PolicyTest.threadsNamed("fedq-groups"));

    answers.release(1000000);
    while (!lookup.groupsOf("ada").isPresent()) {
      Thread.sleep(10);
    }
    GroupLookup broken =
        new GroupLookup(
            user -> {
              throw new IllegalStateException("the directory is down");
            },
            Duration.ofMinutes(1));
    assertFalse(broken.groupsOf("ada").isPresent());
  }
}
