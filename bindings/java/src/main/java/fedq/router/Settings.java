package fedq.router;

import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.conf.Configuration;

/** The value of {@code yarn.federation.policy-manager-params}: addresses and KEY=VALUE words. */
final class Settings {
  private static final String ROUTE = "/v1/weights";
  private static final List<String> KEYS =
      Arrays.asList("token-file", "poll", "keep", "seed", "amrm", "placement");
  private static final String PLACEMENT_IN = "placement.";
  private static final Duration SHORTEST = Duration.ofMillis(100);
  private static final Duration LONGEST = Duration.ofDays(365);

  final List<URI> addresses;
  final Optional<Path> tokenFile;
  final Duration poll;
  final Duration keep;
  final Optional<Long> seed;

  /** By sub-cluster, the file with its placement rules. */
  final Map<String, String> placement;

  private Settings(List<URI> addresses, Configuration options) {
    this.addresses = addresses;
    tokenFile = Optional.ofNullable(options.get("token-file")).map(Paths::get);
    poll = duration(options, "poll", "5s");
    keep = duration(options, "keep", "5m");
    seed = Optional.ofNullable(options.get("seed")).map(Settings::seed);
    placement = new TreeMap<>(options.getPropsWithPrefix(PLACEMENT_IN));
    Optional.ofNullable(options.get("placement"))
        .ifPresent(file -> placement.put(StatedPlacement.OTHERS, file));
    if (addresses.isEmpty()) {
      throw new IllegalArgumentException("it names no address, such as http://fedq:8750");
    }
    if (keep.compareTo(poll.multipliedBy(2)) < 0) {
      throw new IllegalArgumentException("keep must be at least twice as long as poll");
    }
  }

  /** Throws an IllegalArgumentException that names the fault. */
  static Settings parse(String params) {
    List<URI> addresses = new ArrayList<>();
    Configuration options = new Configuration(false);
    for (String word : words(params)) {
      String key = StringUtils.substringBefore(word, "=");
      String value = StringUtils.substringAfter(word, "=");
      if (key.contains("://")) {
        addresses.add(address(word));
      } else if (!(KEYS.contains(key) || key.matches("placement\\..+")) || value.isEmpty()) {
        // Only the key is quoted, since the value may be a token.
        throw new IllegalArgumentException(
            Text.quoted(key) + " is neither an http:// or https:// address nor one of "
                + String.join("=..., ", KEYS) + "=...");
      } else if (options.get(key) != null) {
        throw new IllegalArgumentException(key + " is given twice");
      } else {
        options.set(key, value);
      }
    }
    return new Settings(addresses, options);
  }

  /** The name of the AMRM policy. It is all that a NodeManager needs of the params. */
  static String amrm(String params) {
    return Arrays.stream(words(params))
        .filter(word -> word.startsWith("amrm="))
        .map(word -> StringUtils.substringAfter(word, "="))
        .findFirst()
        .orElse("home");
  }

  private static String[] words(String params) {
    return StringUtils.split(params.replaceAll("(?U)[\\s,]+", " "));
  }

  private static URI address(String word) {
    if (StringUtils.containsAny(word, "@?#")) {
      throw new IllegalArgumentException("an address cannot hold @, ? or #; use token-file");
    }
    String base = StringUtils.removeEnd(StringUtils.stripEnd(word, "/"), ROUTE);
    try {
      URI address = new URI(base + ROUTE).parseServerAuthority();
      if (StringUtils.equalsAnyIgnoreCase(address.getScheme(), "http", "https")
          && address.getHost() != null
          && address.getPort() <= 0xffff
          && !address.getPath().contains("://")) {
        return address;
      }
    } catch (URISyntaxException fault) {
      throw new IllegalArgumentException(Text.quoted(word) + ": " + fault.getReason(), fault);
    }
    throw new IllegalArgumentException(Text.quoted(word) + " is no http:// or https:// address");
  }

  private static Duration duration(Configuration options, String key, String usual) {
    String text = options.get(key, usual);
    // Hadoop would take a bare number in a unit that the writer may not have meant.
    if (text.matches("\\d{1,9}(ms|s|m|h|d)")) {
      Duration given = Duration.ofMillis(options.getTimeDuration(key, text, TimeUnit.MILLISECONDS));
      if (given.compareTo(SHORTEST) >= 0 && given.compareTo(LONGEST) <= 0) {
        return given;
      }
    }
    throw new IllegalArgumentException(
        key + " is " + Text.quoted(text) + "; write a time from 100ms to 365d, such as " + usual);
  }

  private static long seed(String text) {
    if (!text.matches("-?\\d{1,18}")) {
      throw new IllegalArgumentException("seed is " + Text.quoted(text) + ", not a whole number");
    }
    return Long.parseLong(text);
  }
}
