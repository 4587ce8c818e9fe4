package fedq.router;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** What a reply says of the queues, at its top level or for one partition. Jackson fills it in. */
class Listing {
  /** Queues that agree in their default labels. */
  static final class DefaultLabels {
    @JsonProperty List<String> queues = Collections.emptyList();
    @JsonProperty List<String> parents = Collections.emptyList();

    /** By sub-cluster. */
    @JsonProperty Map<String, String> labels = Collections.emptyMap();
  }

  @JsonProperty Map<String, Shares> queues;
  @JsonProperty List<String> unroutable = Collections.emptyList();
  @JsonProperty Map<String, Shares> parents;
  @JsonProperty Shares other;
  @JsonProperty List<Rule> rules;
  @JsonProperty List<DefaultLabels> defaultLabels = Collections.emptyList();

  /** By leaf and sub-cluster. It counts applications, whatever their partition. */
  @JsonProperty Map<String, Map<String, Long>> applicationRoom = Collections.emptyMap();
}
