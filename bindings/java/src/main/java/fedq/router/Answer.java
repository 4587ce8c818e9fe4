package fedq.router;

/** To a question that the Router cannot always settle. */
enum Answer {
  NO,
  PERHAPS,
  YES;

  static Answer of(boolean isSo) {
    return isSo ? YES : NO;
  }
}
