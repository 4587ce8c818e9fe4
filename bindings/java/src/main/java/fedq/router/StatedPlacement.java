package fedq.router;

import static fedq.router.Routing.LOG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.w3c.dom.Element;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** The placement rules in the files that the params name. One thread reads them, any uses them. */
final class StatedPlacement {
  /** In place of an id, for the sub-clusters whose rules are not known otherwise. */
  static final String OTHERS = "";

  static final StatedPlacement NONE = new StatedPlacement(Collections.emptyMap());

  private final Map<String, String> files;
  private final Map<String, Placement> placements = new ConcurrentHashMap<>();
  private List<String> logged = Collections.emptyList();

  /** By sub-cluster, a path or "none". */
  StatedPlacement(Map<String, String> files) {
    this.files = files;
  }

  Placement in(String id, Weights weights) {
    Placement own = placements.get(id);
    if (own != null) {
      return own;
    }
    Optional<Placement> shown = weights.placementIn(id);
    Placement seen =
        shown.orElse(weights.mayHavePlacementRules(id) ? Placement.HIDDEN : Placement.NONE);
    boolean isKnown = shown.isPresent() && seen != Placement.HIDDEN && seen != Placement.OVERRIDING;
    Placement stated = placements.getOrDefault(OTHERS, seen);
    // Rules that cannot be evaluated are still known to be there.
    boolean isRefuted = shown.isPresent() && stated == Placement.NONE;
    return isKnown || isRefuted || files.containsKey(id) ? seen : stated;
  }

  /** Returns what is wrong. A file that cannot be read keeps the rules that it last gave. */
  List<String> read() {
    List<String> faults = new ArrayList<>();
    files.forEach(
        (id, file) -> {
          try {
            placements.put(id, file.equals("none") ? Placement.NONE : read(Paths.get(file)));
          } catch (IOException | RuntimeException fault) {
            faults.add(
                "The placement rules in " + Text.quoted(file) + " cannot be read: "
                    + Text.plain(fault.toString()));
          }
        });
    return faults;
  }

  private static Placement read(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      throw new IOException("there is no such file");
    }
    Element root = rootOf(file);
    Configuration site = new YarnConfiguration();
    Map<String, String> settings = new HashMap<>(site.getValByRegex(TagPlacement.KEYS));
    if (root.getTagName().equals("allocations")) {
      return new FairPlacement(root, site, new TagPlacement(settings));
    }
    Configuration configuration = new Configuration(false);
    configuration.addResource(file.toUri().toURL());
    if (configuration.getPropsWithPrefix(CapacityMappings.PREFIX).isEmpty()) {
      throw new IOException("it is neither a capacity-scheduler.xml nor an allocation file");
    }
    configuration.forEach(entry -> settings.put(entry.getKey(), configuration.get(entry.getKey())));
    String rules = configuration.getTrimmed(CapacityMappings.JSON_FILE, "");
    if (configuration.get(CapacityMappings.FORMAT, "").equals("json")
        && configuration.get(CapacityMappings.JSON_RULES, "").isEmpty()
        && !rules.isEmpty()) {
      byte[] json = Files.readAllBytes(file.resolveSibling(rules));
      settings.put(CapacityMappings.JSON_RULES, new String(json, UTF_8));
    }
    Placement placement = CapacityMappings.read(settings);
    if (placement == Placement.HIDDEN || placement == Placement.OVERRIDING) {
      throw new IOException("it names a class of rules, or has a rule that is malformed");
    }
    return placement;
  }

  /** For an operator who checks the set-up. */
  List<String> remarks(Weights weights) {
    List<String> remarks = new ArrayList<>();
    for (String id : files.keySet()) {
      if (!id.equals(OTHERS) && !weights.subClusters().contains(id)) {
        remarks.add(Text.quoted("placement." + id) + " is for no sub-cluster that fedq sees.");
      }
    }
    return remarks;
  }

  void readAndLog() {
    List<String> faults = read();
    faults.stream().filter(fault -> !logged.contains(fault)).forEach(LOG::warn);
    if (faults.isEmpty() && !logged.isEmpty()) {
      LOG.info("The placement rules can be read again.");
    }
    logged = faults;
  }

  private static Element rootOf(Path file) throws IOException {
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      factory.setNamespaceAware(true);
      factory.setXIncludeAware(true);
      DocumentBuilder builder = factory.newDocumentBuilder();
      // The usual handler prints each fault as well.
      builder.setErrorHandler(new DefaultHandler());
      return builder.parse(file.toFile()).getDocumentElement();
    } catch (ParserConfigurationException | SAXException fault) {
      throw new IOException(fault.getMessage(), fault);
    }
  }
}
