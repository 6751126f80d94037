package io.migslot.core.request;

/** Bounds on a request, well above what real pods have, that keep planning quick. */
final class Limits {
  /** More than eighteen GPUs of seven instances each. */
  static final int DEVICES = 128;

  static final int CONTAINERS = 256;
  static final int TERMS = 256;
  static final int RULES_AND_VALUES = 8192;

  private Limits() {}

  static void check(long count, int limit, String field, String what) {
    if (count > limit) {
      throw new InvalidRequestException(
          "%s has %d %s; use at most %d".formatted(field, count, what, limit));
    }
  }
}
