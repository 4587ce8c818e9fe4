package fedq.router;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.ResourceInformation;
import org.apache.hadoop.yarn.api.records.ResourceRequest;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Records;

/** What a submission says that bears on its home. */
final class Request {
  /** YARN's clients split lists of tags at commas, so each tag names one resource. */
  private static final Pattern NEED_TAG =
      Pattern.compile("\\s*fedq-needs\\s*[=:]\\s*(\\S+)\\s*", Pattern.CASE_INSENSITIVE);

  private static final Pattern USER_TAG = Pattern.compile("userid=([^=]+)");

  /** Hadoop takes "default" for no queue. Only "root.default" names that queue. */
  final String queue;

  final String name;
  final Submitter submitter;

  /** The user for whom a proxy, such as Hive, submits. */
  final Optional<String> taggedUser;

  /** Its containers' label. With none it is the queue's; an empty one is the default partition. */
  final Optional<String> label;

  final Optional<String> masterLabel;

  /** The custom resources of its master's container. */
  final List<String> master;

  /** The custom resources that its tags name. */
  final List<String> tagged;

  /** Placement rules move applications, and never a reservation. */
  final boolean isReservation;

  Request(ApplicationSubmissionContext submission, Submitter submitter, boolean isReservation) {
    this.isReservation = isReservation;
    this.submitter = submitter;
    String named = StringUtils.trimToEmpty(submission.getQueue());
    queue = named.isEmpty() ? YarnConfiguration.DEFAULT_QUEUE_NAME : named;
    name =
        Optional.ofNullable(submission.getApplicationName())
            .orElse(YarnConfiguration.DEFAULT_APPLICATION_NAME);
    tagged = tagged(submission);
    taggedUser =
        submission.getApplicationTags().stream()
            .map(USER_TAG::matcher)
            .filter(Matcher::matches)
            .map(tag -> tag.group(1))
            .findFirst();

    Optional<ResourceRequest> request = masterRequest(submission);
    master =
        customResources(
            request.map(ResourceRequest::getCapability).orElse(submission.getResource()));
    label = Optional.ofNullable(submission.getNodeLabelExpression()).map(String::trim);
    Optional<String> own =
        request.map(ResourceRequest::getNodeLabelExpression).map(StringUtils::trimToNull);
    masterLabel = own.isPresent() ? own : label;
  }

  static Request of(ApplicationSubmissionContext submission) {
    return new Request(submission, Submitter.ofThisCall(), false);
  }

  static Request ofReservation(String queue) {
    ApplicationSubmissionContext submission = Records.newRecord(ApplicationSubmissionContext.class);
    submission.setQueue(queue);
    return new Request(submission, Submitter.ofThisCall(), true);
  }

  boolean namesQueue() {
    return !queue.equals(YarnConfiguration.DEFAULT_QUEUE_NAME);
  }

  /** A ResourceManager ignores the request of a master that it does not launch. */
  private static Optional<ResourceRequest> masterRequest(ApplicationSubmissionContext submission) {
    List<ResourceRequest> requests = submission.getAMContainerResourceRequests();
    if (requests == null || submission.getUnmanagedAM()) {
      return Optional.empty();
    }
    return requests.stream()
        .filter(request -> ResourceRequest.ANY.equals(request.getResourceName()))
        .findFirst();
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
