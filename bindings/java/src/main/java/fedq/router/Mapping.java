package fedq.router;

/** One placement rule of either scheduler, in the terms of the Capacity Scheduler's JSON rules. */
final class Mapping {
  /** What {@code matches} is compared with. */
  enum Subject {
    ANYONE,
    USER,
    GROUP,
    APPLICATION
  }

  enum Action {
    PLACE,
    /** Creates the queue if need be. */
    CREATE,
    /** The same, but never its parent. */
    CREATE_LEAF,
    SET_DEFAULT,
    REJECT
  }

  /** What happens if the queue cannot be used. */
  enum Fallback {
    SKIP,
    DEFAULT,
    REJECT,
    /** The submission keeps the queue that it names. */
    STAY
  }

  final Subject subject;
  final String matches;
  final Action action;

  /** A queue's name. Each part of it may be a variable, such as %user. */
  final String target;

  final Fallback fallback;

  Mapping(Subject subject, String matches, Action action, String target, Fallback fallback) {
    this.subject = subject;
    this.matches = matches;
    this.action = action;
    this.target = target;
    this.fallback = fallback;
  }

  Answer appliesTo(Submitter submitter, String application) {
    if (subject == Subject.ANYONE) {
      return Answer.YES;
    }
    if (subject == Subject.APPLICATION && matches.equals("%application")) {
      return Answer.YES;
    }
    if (matches.contains("%")) {
      return Answer.PERHAPS;
    }
    if (subject == Subject.APPLICATION) {
      return Answer.of(matches.equals(application));
    }
    return (subject == Subject.USER
            ? submitter.user().map(matches::equals)
            : submitter.groups().map(groups -> groups.contains(matches)))
        .map(Answer::of)
        .orElse(Answer.PERHAPS);
  }
}
