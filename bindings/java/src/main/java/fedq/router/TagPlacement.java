package fedq.router;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.util.StringUtils;

/** Under either scheduler, a proxy may have a submission placed as the user that its tag names. */
final class TagPlacement {
  private static final String PREFIX = "yarn.resourcemanager.application-tag-based-placement.";

  /** Matches the keys that it reads. */
  static final String KEYS = '^' + Pattern.quote(PREFIX);

  private final Collection<String> proxies;

  TagPlacement(Map<String, String> settings) {
    boolean isOn = Boolean.parseBoolean(settings.getOrDefault(PREFIX + "enable", "").trim());
    String listed = settings.getOrDefault(PREFIX + "username.whitelist", "");
    proxies = isOn ? StringUtils.getTrimmedStringCollection(listed) : Collections.emptyList();
  }

  /** The queues that the rules may give a submission. */
  Set<String> through(List<Mapping> mappings, Request request, Queues queues) {
    Set<String> found = new LinkedHashSet<>();
    Optional<String> user = request.submitter.user();
    if (request.taggedUser.isPresent() && user.map(proxies::contains).orElse(!proxies.isEmpty())) {
      Submitter tagged = new Submitter(request.taggedUser, request.submitter.lookup);
      found.addAll(new Evaluation(request, tagged, queues).through(mappings));
      // Where no rule places the tag's user, the scheduler goes by the caller.
      if (!found.remove(request.queue) && user.isPresent()) {
        return found;
      }
    }
    found.addAll(new Evaluation(request, request.submitter, queues).through(mappings));
    return found;
  }
}
