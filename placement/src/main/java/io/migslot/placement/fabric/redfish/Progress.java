package io.migslot.placement.fabric.redfish;

import io.migslot.placement.fabric.http.Outcome.Answered;
import java.time.Duration;
import java.util.Set;

/** What the service has said of an action. */
sealed interface Progress {
  Set<String> FAILED_STATES = Set.of("Exception", "Killed", "Cancelled");

  record Running(Duration retryAfter) implements Progress {}

  /** It is over, and did not do its job. */
  record Failed(String why) implements Progress {}

  /** Only the block can tell. That goes for a success too, which the block may be slow to show. */
  record Unconfirmed(String why) implements Progress {}

  /** From the answer of a Task or a monitor. */
  static Progress of(Answered answer, Peer peer) {
    var state = answer.body().path("TaskState").stringValue("");
    var why = peer.explain(answer);
    if (FAILED_STATES.contains(state)) return new Failed("its task ended as " + state + ": " + why);
    if (unfinished(state) || (answer.status() == 202 && state.isEmpty())) {
      var seconds = answer.headers().firstValue("Retry-After").filter(s -> s.matches("\\d{1,6}"));
      return new Running(Duration.ofSeconds(seconds.map(Long::parseLong).orElse(0L)));
    }
    // Any other error may be the poll's own, and says nothing of the action.
    return refusal(answer) || Set.of(409, 412, 428).contains(answer.status())
        ? new Failed(why)
        : new Unconfirmed(why);
  }

  static boolean unfinished(String state) {
    return !state.isEmpty() && !state.equals("Completed") && !FAILED_STATES.contains(state);
  }

  /** The Composition registry's statuses are not fixed, so its messages count under any error. */
  static boolean refusal(Answered answer) {
    return answer.status() >= 400 && Peer.messageId(answer).startsWith("Composition.");
  }
}
