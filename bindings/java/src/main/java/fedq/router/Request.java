package fedq.router;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;

/** What a submission says that bears on its home. */
final class Request {
  /** YARN's clients split lists of tags at commas, so each tag names one resource. */
  private static final Pattern NEED_TAG =
      Pattern.compile("\\s*fedq-needs\\s*[=:]\\s*(\\S+)\\s*", Pattern.CASE_INSENSITIVE);

  final String queue;

  /** Empty if it names none. */
  final String label;

  /** The custom resources of its master's container. */
  final List<String> master;

  /** The custom resources that its tags name. */
  final List<String> tagged;

  Request(String queue, String label, List<String> master, List<String> tagged) {
    this.queue = StringUtils.trimToEmpty(queue);
    this.label = StringUtils.trimToEmpty(label);
    this.master = master;
    this.tagged = tagged;
  }

  static Request of(String queue) {
    return new Request(queue, "", Collections.emptyList(), Collections.emptyList());
  }

  /** Like a ResourceManager, it reads the master's request first, and else the context. */
  static Request of(ApplicationSubmissionContext submission) {
    Resource size = submission.getResource();
    String label = submission.getNodeLabelExpression();
    List<ResourceRequest> requests = submission.getAMContainerResourceRequests();
    for (ResourceRequest request :
        requests == null ? Collections.<ResourceRequest>emptyList() : requests) {
      if (ResourceRequest.ANY.equals(request.getResourceName())) {
        size = request.getCapability();
        label = StringUtils.defaultIfBlank(request.getNodeLabelExpression(), label);
      }
    }
    return new Request(submission.getQueue(), label, customResources(size), tagged(submission));
  }

  private static List<String> customResources(Resource size) {
    List<String> names = new ArrayList<>();
    if (size != null) {
      for (ResourceInformation asked : size.getResources()) {
        if (asked.getValue() > 0 && isCustom(asked.getName())) {
          names.add(asked.getName());
        }
      }
    }
    return names;
  }

  private static List<String> tagged(ApplicationSubmissionContext submission) {
    List<String> names = new ArrayList<>();
    for (String tag : submission.getApplicationTags()) {
      Matcher need = NEED_TAG.matcher(tag);
      if (need.matches() && isCustom(need.group(1))) {
        names.add(need.group(1));
      }
    }
    return names;
  }

  private static boolean isCustom(String resource) {
    return !StringUtils.equalsAnyIgnoreCase(
        resource, "memory", ResourceInformation.MEMORY_URI, ResourceInformation.VCORES_URI);
  }
}
