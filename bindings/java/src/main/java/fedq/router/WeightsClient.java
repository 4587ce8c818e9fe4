package fedq.router;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.StringUtils;

/** Fetches the weights from an instance of the service, unless they are unchanged. */
final class WeightsClient {
  private static final int SILENCE_MILLIS = 5000;
  private static final int REPLY_SECONDS = 30;
  private static final int REPLY_MEBIBYTES = 256;

  private final Optional<Path> tokenFile;
  private Weights weights;
  private String tag;

  WeightsClient(Optional<Path> tokenFile) {
    this.tokenFile = tokenFile;
  }

  Weights fetch(URI address) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
    connection.setConnectTimeout(SILENCE_MILLIS);
    connection.setReadTimeout(SILENCE_MILLIS);
    // The token goes only where the operator has sent it.
    connection.setInstanceFollowRedirects(false);
    if (tokenFile.isPresent()) {
      connection.setRequestProperty("Authorization", "Bearer " + readToken(tokenFile.get()));
    }
    if (tag != null) {
      connection.setRequestProperty("If-None-Match", tag);
    }
    try {
      return receive(connection);
    } finally {
      connection.disconnect();
    }
  }

  private Weights receive(HttpURLConnection connection) throws IOException {
    int status = connection.getResponseCode();
    if (status == HttpURLConnection.HTTP_NOT_MODIFIED && tag != null) {
      return weights;
    }
    if (status != HttpURLConnection.HTTP_OK) {
      throw new IOException("HTTP " + status + meaningOf(status));
    }
    try (InputStream body = new LimitedBody(connection.getInputStream())) {
      weights = Weights.read(body);
    }
    tag = connection.getHeaderField("ETag");
    return weights;
  }

  private static String meaningOf(int status) {
    switch (status) {
      case HttpURLConnection.HTTP_UNAUTHORIZED:
        return ": token-file must hold the service's token";
      case HttpURLConnection.HTTP_FORBIDDEN:
        return ": give fedq serve the host of this URL with --allow-host";
      case HttpURLConnection.HTTP_UNAVAILABLE:
        return ": it has no solution";
      default:
        return "";
    }
  }

  /** At each poll, so that a new token needs no restart. */
  private static String readToken(Path file) throws IOException {
    if (!Files.isReadable(file) || !Files.isRegularFile(file)) {
      throw new IOException("token-file " + file + " is not a file that this user can read");
    }
    String text = new String(Files.readAllBytes(file), UTF_8);
    String token = StringUtils.removeStart(text, "\ufeff").trim(); // A byte order mark.
    if (!token.matches("\\p{Graph}+")) {
      throw new IOException("token-file " + file + " must hold one word of ASCII");
    }
    return token;
  }

  /** A reply without end must not hold the poller or fill the Router's memory. */
  private static final class LimitedBody extends ProxyInputStream {
    private final long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(REPLY_SECONDS);
    private long bytes;

    LimitedBody(InputStream body) {
      super(body);
    }

    @Override
    protected void afterRead(int count) throws IOException {
      bytes += count;
      if (bytes > (long) REPLY_MEBIBYTES << 20) {
        throw new IOException("the reply is larger than " + REPLY_MEBIBYTES + " MiB");
      }
      if (System.nanoTime() - deadline > 0) {
        throw new IOException("the reply takes longer than " + REPLY_SECONDS + " s");
      }
    }
  }
}
