package io.migslot.e2e.fabric;

/** A request that the Director turns down, with nothing changed. */
final class Refusal extends RuntimeException {
  /** All invented: a real Director's error codes and statuses are not published. */
  enum Code {
    MALFORMED(9001, 400),
    NOT_FOUND(9002, 404),
    EDIT_IN_PROGRESS(9003, 409),
    NO_MATCHING_EDIT(9004, 409),
    WRONG_PLACE(9005, 500),
    COMMIT_RUNNING(9006, 409),
    COMMIT_FAILED(9007, 500),
    LABEL_TAKEN(9008, 409);

    final int number;
    final int status;

    Code(int number, int status) {
      this.number = number;
      this.status = status;
    }
  }

  final Code code;

  Refusal(Code code, String message) {
    super(message);
    this.code = code;
  }
}
