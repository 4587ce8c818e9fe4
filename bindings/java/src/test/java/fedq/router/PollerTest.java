package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PollerTest {
  private final FaultyService first = new FaultyService();
  private final FaultyService second = new FaultyService();
  private final Log log = new Log();
  private long seconds = -100;

  PollerTest() throws IOException {}

  @AfterEach
  void stop() {
    first.close();
    second.close();
  }

  private Poller poller(String... params) {
    Settings settings = Settings.parse(String.join(" ", params));
    return new Poller(settings, () -> TimeUnit.SECONDS.toNanos(seconds));
  }

  private static String home(Poller poller) {
    return Replies.sharesOf(poller.latest(), "unknown").get(0);
  }

  @Test
  void unchangedWeightsAreNotSentAgainAndStayCurrent() {
    Poller poller = poller(first.url(), "keep=60s");
    assertFalse(poller.isCurrent());
    poller.poll();
    final Weights before = poller.latest();
    seconds += 100;
    poller.poll();
    assertEquals(first.tag(), first.requests.get(1).getFirst("If-None-Match"));
    assertSame(before, poller.latest());
    assertTrue(poller.isCurrent());

    first.reply = Replies.allTo("east");
    poller.poll();
    assertEquals("east", home(poller));
    assertEquals(1, log.linesWith(""));
  }

  @Test
  void keepsTheWeightsForTheStatedTimeAndLogsEachChangeOnce() {
    Poller poller = poller(first.url(), "keep=60s");
    poller.poll();
    first.status = 503;
    for (int since = 1; since < 100; since++) {
      seconds++;
      poller.poll();
      assertEquals(since < 60, poller.isCurrent());
    }
    first.status = 200;
    poller.poll();
    assertTrue(poller.isCurrent());
    assertEquals(1, log.linesWith("last weights hold for 60 s"));
    assertEquals(1, log.linesWith("the choice is uniform"));
    assertEquals(2, log.linesWith("HTTP 503: it has no solution"));
    assertEquals(2, log.linesWith("Routing by fedq's weights"));
  }

  @Test
  void badRepliesLeaveTheLastWeights() {
    Poller poller = poller(first.url());
    poller.poll();
    first.reply = Replies.allTo("east").substring(0, 400);
    poller.poll();
    seconds += 1000;
    // Had it kept the bad reply's tag, this would be a 304 that renews the old weights.
    poller.poll();
    assertEquals("west", home(poller));
    assertFalse(poller.isCurrent());
  }

  @Test
  void movesToTheNextAddressAndStaysThere() {
    second.reply = Replies.allTo("south");
    Poller poller = poller(first.url(), second.url());
    poller.poll();
    first.status = 500;
    poller.poll();
    first.status = 200;
    poller.poll();
    assertEquals("south", home(poller));
    second.close();
    poller.poll();
    assertEquals("west", home(poller));
    assertEquals(0, log.linesWith("unreachable"));
  }

  @Test
  void onlyTheFirstSecondsWaitForTheFirstPoll() throws InterruptedException {
    Poller poller = poller(first.url());
    Thread submission = new Thread(poller::awaitFirstPoll);
    submission.start();
    while (submission.getState() != Thread.State.TIMED_WAITING) {
      assertTrue(submission.isAlive());
      Thread.yield();
    }
    seconds += 5;
    poller.awaitFirstPoll();
    assertFalse(poller.isCurrent());
    poller.poll();
    submission.join();
  }

  @Test
  void followsNoRedirect() {
    first.status = 302;
    first.location = second.url() + "/v1/weights";
    poller(first.url()).poll();
    assertEquals(0, second.requests.size());
    assertEquals(1, log.linesWith("HTTP 302"));
  }

  @Test
  void readsTheTokenAtEachPoll(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("token");
    Poller poller = poller(first.url(), "token-file=" + file);
    poller.poll();
    assertEquals(1, log.linesWith(file + " is not a file that this user can read"));
    for (String saved : new String[] {"one\n", "\ufeff two\r\n"}) { // A byte order mark.
      Files.write(file, saved.getBytes(UTF_8));
      poller.poll();
    }
    assertEquals("Bearer one", first.requests.get(0).getFirst("Authorization"));
    assertEquals("Bearer two", first.requests.get(1).getFirst("Authorization"));

    Files.write(file, "secret".getBytes(UTF_16));
    poller.poll();
    assertEquals(1, log.linesWith("must hold one word of ASCII"));
    assertEquals(0, log.linesWith("secret"));
  }
}
