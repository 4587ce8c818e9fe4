package fedq.router;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import fedq.router.Mapping.Action;
import fedq.router.Mapping.Fallback;
import fedq.router.Mapping.Subject;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.util.StringUtils;

/** The Capacity Scheduler's mapping rules, in the legacy format or in JSON. */
final class CapacityMappings implements Placement {
  static final String PREFIX = "yarn.scheduler.capacity.";
  static final String JSON_RULES = PREFIX + "mapping-rule-json";
  static final String JSON_FILE = PREFIX + "mapping-rule-json-file";
  static final String FORMAT = PREFIX + "mapping-rule-format";

  private static final String ENGINES = "yarn.scheduler.queue-placement-rules";
  private static final String USER_GROUP = "user-group";
  private static final String APP_NAME = "app-name";
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The policies that put a queue below the rule's parentQueue. */
  private static final Map<String, String> CHILDREN = new HashMap<>();

  static {
    CHILDREN.put("user", "%user");
    CHILDREN.put("applicationName", "%application");
    CHILDREN.put("primaryGroup", "%primary_group");
    CHILDREN.put("secondaryGroup", "%secondary_group");
    CHILDREN.put("primaryGroupUser", "%primary_group.%user");
    CHILDREN.put("secondaryGroupUser", "%secondary_group.%user");
  }

  private final List<Mapping> mappings;
  private final boolean overrides;
  private final TagPlacement byTag;

  private CapacityMappings(List<Mapping> mappings, boolean overrides, TagPlacement byTag) {
    this.mappings = mappings;
    this.overrides = overrides;
    this.byTag = byTag;
  }

  /** Rules that cannot be evaluated give a placement that says so. It opens no file. */
  static Placement read(Map<String, String> settings) {
    Collection<String> engines = listed(settings, ENGINES);
    if (!Arrays.asList(USER_GROUP, APP_NAME).containsAll(engines)) {
      return OVERRIDING;
    }
    boolean overrides = isOn(settings, PREFIX + "queue-mappings-override.enable");
    try {
      TagPlacement byTag = new TagPlacement(settings);
      return new CapacityMappings(mappingsOf(settings, engines), overrides, byTag);
    } catch (IOException | IllegalArgumentException unknown) {
      // The cause is not logged, since it may quote the names of users.
      return overrides ? OVERRIDING : HIDDEN;
    }
  }

  @Override
  public Optional<Set<String>> queuesOf(Request request, Queues queues) {
    if (request.namesQueue() && !overrides) {
      return NONE.queuesOf(request, queues);
    }
    return Optional.of(byTag.through(mappings, request, queues));
  }

  private static List<Mapping> mappingsOf(Map<String, String> settings, Collection<String> engines)
      throws IOException {
    String release = settings.getOrDefault("hadoop.version", "");
    boolean isOld = release.matches("(2\\.\\d+|3\\.[0-3])\\..*");
    String format = settings.getOrDefault(FORMAT, "legacy");
    if (format.equals("json") && !isOld) {
      return jsonMappings(settings);
    }
    // Some vendors have added the JSON format to old releases.
    if (!format.equals("legacy")) {
      throw new IllegalArgumentException("the format is unknown");
    }
    // Before 3.4 only the listed kinds count, and a rule that fails leaves the queue as it is.
    Collection<String> kinds = Arrays.asList(USER_GROUP, APP_NAME);
    if (isOld) {
      kinds = engines.isEmpty() ? Collections.singleton(USER_GROUP) : engines;
    }
    List<Mapping> mappings = new ArrayList<>();
    for (String kind : kinds) {
      boolean isByName = kind.equals(APP_NAME);
      String key = isByName ? ENGINES + '.' + APP_NAME : PREFIX + "queue-mappings";
      for (String text : listed(settings, key)) {
        mappings.add(legacy(isByName ? "a:" + text : text, isOld));
      }
    }
    return mappings;
  }

  private static Mapping legacy(String text, boolean isOld) {
    String[] words = StringUtils.getTrimmedStringCollection(text, ":").toArray(new String[0]);
    int kind = words.length == 3 ? Arrays.asList("u", "g", "a").indexOf(words[0]) : -1;
    if (kind < 0) {
      throw new IllegalArgumentException("a mapping is malformed");
    }
    Subject subject = Arrays.asList(Subject.USER, Subject.GROUP, Subject.APPLICATION).get(kind);
    if (subject == Subject.USER && words[1].equals("%user")) {
      subject = Subject.ANYONE;
    }
    Fallback fallback = isOld ? Fallback.STAY : Fallback.DEFAULT;
    return new Mapping(subject, words[1], Action.CREATE, words[2], fallback);
  }

  private static List<Mapping> jsonMappings(Map<String, String> settings) throws IOException {
    List<Mapping> mappings = new ArrayList<>();
    if (!settings.getOrDefault(JSON_RULES, "").isEmpty()) {
      JsonNode rules = JSON.readTree(settings.get(JSON_RULES)).path("rules");
      if (!rules.isArray()) {
        throw new IOException("there is no list of rules");
      }
      rules.forEach(rule -> mappings.add(json(rule)));
    } else if (!settings.getOrDefault(JSON_FILE, "").isEmpty()) {
      throw new IOException("the rules are in a file on the ResourceManager's machine");
    }
    return mappings;
  }

  private static Mapping json(JsonNode rule) {
    String matches = required(rule, "matches");
    Subject subject = Subject.valueOf(required(rule, "type").toUpperCase(Locale.ROOT));
    if (subject == Subject.USER && matches.equals("*")) {
      subject = Subject.ANYONE;
    }
    String policy = required(rule, "policy");
    String named = rule.path("fallbackResult").asText("skip");
    Fallback fallback =
        named.equals("placeDefault")
            ? Fallback.DEFAULT
            : Fallback.valueOf(named.toUpperCase(Locale.ROOT));
    return new Mapping(subject, matches, actionOf(policy, rule), targetOf(policy, rule), fallback);
  }

  private static Action actionOf(String policy, JsonNode rule) {
    switch (policy) {
      case "reject":
        return Action.REJECT;
      case "setDefaultQueue":
        return Action.SET_DEFAULT;
      case "defaultQueue":
        return Action.PLACE;
      default:
        return rule.path("create").asBoolean(true) ? Action.CREATE : Action.PLACE;
    }
  }

  private static String targetOf(String policy, JsonNode rule) {
    switch (policy) {
      case "reject":
      case "defaultQueue":
        return "%default";
      case "setDefaultQueue":
        return required(rule, "value");
      case "custom":
        return required(rule, "customPlacement");
      case "specified":
        return "%specified";
      default:
        if (!CHILDREN.containsKey(policy)) {
          throw new IllegalArgumentException("a policy is unknown");
        }
        String parent = rule.hasNonNull("parentQueue") ? required(rule, "parentQueue") + '.' : "";
        return parent + CHILDREN.get(policy);
    }
  }

  private static String required(JsonNode rule, String key) {
    if (!rule.hasNonNull(key)) {
      throw new IllegalArgumentException("a rule has no " + key);
    }
    return rule.get(key).asText();
  }

  private static Collection<String> listed(Map<String, String> settings, String key) {
    return StringUtils.getTrimmedStringCollection(settings.getOrDefault(key, ""));
  }

  private static boolean isOn(Map<String, String> settings, String key) {
    return Boolean.parseBoolean(settings.getOrDefault(key, "").trim());
  }
}
