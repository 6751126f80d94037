package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;

import io.migslot.placement.fabric.Fabric.Journal;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.http.Outcome.Answered;
import io.migslot.placement.fabric.http.Outcome.Undelivered;
import io.migslot.placement.fabric.http.Outcome.Unknown;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Sends one action once. The journal is set from before it is sent until it is surely over. */
record Attempt(Service service, Duration commitTimeout, Journal journal, Action action, Pair pair) {
  /** True once the block shows the result, and false if an ETag was stale, so nothing changed. */
  boolean send(Link target) {
    journal.edit(action.label);
    switch (service.send("POST", target, pair.actionBody())) {
      case Undelivered(var why) -> throw over(Kind.UNAVAILABLE, why);
      case Unknown(var why) -> {
        service.renewSession();
        confirm(null, new Progress.Unconfirmed(why));
      }
      case Answered answer when answer.status() == 428 || answer.status() == 412 -> {
        journal.edit(null);
        return false;
      }
      case Answered answer -> {
        var kind = rejection(answer);
        if (kind != null) throw over(kind, service.peer().explain(answer));
        var task = task(answer);
        if (task != null) journal.edit(Note.text(action, task, service.peer()));
        confirm(task, task == null ? unconfirmed(answer) : Progress.of(answer, service.peer()));
      }
    }
    return true;
  }

  /** Null unless the service surely did nothing. A bare 5xx may be a proxy's, sent too soon. */
  private static @Nullable Kind rejection(Answered answer) {
    if (Progress.refusal(answer)) return Kind.REFUSED;
    return switch (answer.status()) {
      case 401, 403, 408 -> Kind.UNAVAILABLE;
      case 409, 423, 429 -> Kind.BUSY;
      case 501 -> Kind.REFUSED;
      case 503 -> Peer.messageId(answer).isEmpty() ? null : Kind.BUSY;
      default -> answer.status() / 100 == 4 ? Kind.REFUSED : null;
    };
  }

  /** The Task if there is one: a monitor's 500 may be the action's failure, or the poll's. */
  private @Nullable Link task(Answered answer) {
    var body = answer.body();
    var described = body.has("TaskState") ? body.path("@odata.id").stringValue("") : "";
    var monitor = answer.status() == 202 ? answer.headers().firstValue("Location").orElse("") : "";
    return service.peer().link(described).or(() -> service.peer().link(monitor)).orElse(null);
  }

  private Progress unconfirmed(Answered answer) {
    var peer = service.peer();
    var more = answer.status() == 202 ? " with no task on " + peer.origin() : "";
    return new Progress.Unconfirmed(peer.explain(answer) + more);
  }

  private void confirm(@Nullable Link task, Progress progress) {
    var note = new Note(action, task);
    var end = new Aftermath(service, commitTimeout, note, Optional.of(pair), progress).await();
    if (end.orElse(null) instanceof Progress.Failed(var why)) throw over(Kind.REFUSED, why);
    if (end.orElse(null) instanceof Progress.Unconfirmed(var why)) {
      throw over(Kind.UNAVAILABLE, "the block shows no result in the commit timeout, after " + why);
    }
    journal.edit(null);
  }

  private FabricException over(Kind kind, String why) {
    journal.edit(null);
    return FAILURES.of(kind, action.label + " of " + pair.block().deviceId() + ": " + why);
  }
}
