package fedq.router;

import java.util.List;
import java.util.Optional;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.UserGroupInformation;

/** Who submits, as far as the Router can tell. It belongs to one submission. */
final class Submitter {
  final GroupLookup lookup;

  private final Optional<String> user;
  private boolean hasLookedUp;
  private Optional<List<String>> groups = Optional.empty();

  Submitter(Optional<String> user, GroupLookup lookup) {
    this.user = user;
    this.lookup = lookup;
  }

  /** Hadoop tells a policy nothing of a REST caller: that call runs as the Router's own user. */
  static Submitter ofThisCall() {
    Optional<UserGroupInformation> caller = Optional.ofNullable(Server.getRemoteUser());
    return new Submitter(caller.map(UserGroupInformation::getShortUserName), GroupLookup.HADOOP);
  }

  Optional<String> user() {
    return user;
  }

  /** The primary one first. They are looked up only if a rule needs them. */
  Optional<List<String>> groups() {
    if (!hasLookedUp) {
      hasLookedUp = true;
      groups = user.flatMap(lookup::groupsOf);
    }
    return groups;
  }
}
