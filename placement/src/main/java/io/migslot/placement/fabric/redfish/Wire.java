package io.migslot.placement.fabric.redfish;

import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.http.Request;
import io.migslot.placement.fabric.http.Transport;
import java.time.Duration;

/** Sends a request within both its own time limit and its caller's. */
record Wire(Transport transport, Duration requestTimeout) {
  Outcome send(Request request, Deadline deadline) {
    var left = deadline.left(requestTimeout);
    return left.isPositive()
        ? transport.send(request.with("OData-Version", "4.0"), left)
        : new Outcome.Undelivered("no time was left to send it");
  }
}
