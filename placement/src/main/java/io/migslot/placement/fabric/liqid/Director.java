package io.migslot.placement.fabric.liqid;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** The calls of REST API v2, each followed to its end. Writes come from one thread. */
final class Director {
  /** The status of an accepted command whose polling link vanished before it showed a result. */
  static final int VANISHED = 404;

  private final LiqidSettings settings;
  private final Transport transport;
  private final URI base;
  private Deadline nextWrite = new Deadline(Duration.ZERO);

  Director(LiqidSettings settings) {
    this.settings = settings;
    this.transport = new Transport(settings);
    this.base = settings.url().resolve("/liqid/api/v2/");
  }

  List<JsonNode> read(String path) {
    var reply = transport.send(base.resolve(path), null, settings.requestTimeout());
    if (reply instanceof Reply.Accepted accepted && accepted.status() != 202)
      return accepted.data();
    throw Failures.unavailable("GET " + path + ": " + reply.why());
  }

  Reply open(JsonNode machine) {
    return write("fabric/edit", machine, settings.requestTimeout());
  }

  Reply stage(JsonNode relator) {
    return write("relate/gpu", relator, settings.requestTimeout());
  }

  Reply commit(JsonNode machine) {
    return write("fabric/reprogram", machine, settings.commitTimeout());
  }

  Reply cancel(JsonNode machine) {
    return write("fabric/edit/cancel", machine, settings.requestTimeout());
  }

  /** Waits out the pause after the last write, so that the next one leaves at once. */
  void pace() {
    nextWrite.await();
  }

  private Reply write(String path, JsonNode body, Duration timeout) {
    pace();
    var deadline = new Deadline(settings.commitTimeout());
    var reply = transport.send(base.resolve(path), body, timeout);
    if (reply instanceof Reply.Accepted accepted && accepted.status() == 202) {
      var link = link(first(accepted).at("/links/0/href").stringValue(""));
      reply =
          link == null
              ? new Reply.Unknown("HTTP 202 with no link on " + settings.url())
              : follow(link, deadline);
    }
    nextWrite = new Deadline(settings.stepPause());
    return reply;
  }

  /** A failed poll says nothing of the command, and giving up would cancel it in mid-flight. */
  private Reply follow(URI link, Deadline deadline) {
    while (deadline.backOff()) {
      var reply = transport.send(link, null, deadline.left(settings.requestTimeout()));
      if (reply instanceof Reply.Refused refused && refused.status() == VANISHED) {
        return new Reply.Accepted(VANISHED, List.of(), "the command vanished");
      }
      if (reply instanceof Reply.Accepted accepted) {
        var state = first(accepted).path("command_execution_state").stringValue("");
        if ("SUCCESS".equals(state)) return accepted;
        if ("FAILURE".equals(state))
          return new Reply.Refused(accepted.status(), "the command ended in FAILURE");
      }
    }
    return new Reply.Unknown("HTTP 202, and no result within " + settings.commitTimeout());
  }

  /** Null unless on the Director's own origin, since the credentials go with each poll. */
  private @Nullable URI link(String href) {
    try {
      var link = new URI(href);
      boolean sameOrigin =
          base.getScheme().equalsIgnoreCase(link.getScheme())
              && base.getHost().equalsIgnoreCase(link.getHost())
              && port(base) == port(link);
      return sameOrigin ? link : null;
    } catch (URISyntaxException _) {
      return null;
    }
  }

  private static int port(URI uri) {
    if (uri.getPort() >= 0) return uri.getPort();
    return uri.getScheme().equalsIgnoreCase("https") ? 443 : 80;
  }

  private static JsonNode first(Reply.Accepted reply) {
    return reply.data().isEmpty() ? MissingNode.getInstance() : reply.data().getFirst();
  }
}
