package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Origin;
import io.migslot.placement.fabric.http.Request;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** Follows a write to its end. The Director may answer any with 202 and a link to poll. */
record Commands(Origin origin, LiqidSettings settings) {
  /** The status of an accepted command whose polling link vanished before it showed a result. */
  static final int VANISHED = 404;

  /** Adds credentials, so that each poll has them too. */
  interface Sender {
    Reply send(Request request, Duration timeout);
  }

  URI uri(String path) {
    return origin.resolve("/liqid/api/v2/" + path);
  }

  Reply run(Sender sender, Request request, Duration timeout) {
    var deadline = new Deadline(settings.commitTimeout());
    var reply = sender.send(request, timeout);
    if (!(reply instanceof Reply.Accepted accepted) || accepted.status() != 202) return reply;
    return origin
        .link(accepted.first().at("/links/0/href").stringValue(""))
        .map(link -> follow(sender, link, deadline))
        .orElseGet(() -> new Reply.Unknown("HTTP 202 with no link on " + origin));
  }

  /** A failed poll says nothing of the command, and giving up would cancel it in mid-flight. */
  private Reply follow(Sender sender, URI link, Deadline deadline) {
    while (deadline.backOff()) {
      var reply = sender.send(Request.get(link), deadline.left(settings.requestTimeout()));
      if (reply instanceof Reply.Refused refused && refused.status() == VANISHED) {
        return new Reply.Accepted(VANISHED, List.of(), "the command vanished");
      }
      if (reply instanceof Reply.Accepted accepted) {
        var state = accepted.first().path("command_execution_state").stringValue("");
        if ("SUCCESS".equals(state)) return accepted;
        if ("FAILURE".equals(state)) {
          return new Reply.Refused(accepted.status(), "the command ended in FAILURE");
        }
      }
    }
    return new Reply.Unknown("HTTP 202, and no result within " + settings.commitTimeout());
  }
}
