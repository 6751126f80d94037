package io.migslot.placement.fabric.redfish;

import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.http.Failures;
import io.migslot.placement.fabric.http.Origin;
import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.http.Outcome.Answered;
import io.migslot.placement.fabric.http.Redactor;
import java.net.URI;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** Makes what the service says safe: its links to follow, and its text to show. */
record Peer(Origin origin, Redactor redactor) {
  static final Failures FAILURES = new Failures("Redfish");

  /** Empty if malformed or leading elsewhere. */
  Optional<Link> link(String href) {
    return origin
        .link(href)
        .map(uri -> uri.getRawPath() + (uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery()))
        .filter(path -> path.startsWith("/") && !path.startsWith("//"))
        .map(Link::new);
  }

  URI uri(Link link) {
    return origin.resolve(link.path());
  }

  String quote(String text) {
    return redactor.quote(text);
  }

  FabricException failed(String method, Link link, Outcome outcome) {
    return FAILURES.unavailable(method + " " + quote(link.path()) + ": " + explain(outcome));
  }

  String explain(Outcome outcome) {
    if (!(outcome instanceof Answered answer)) return outcome.why();
    var hint =
        switch (answer.status()) {
          case 401 -> "; check the user name and password in the Secret";
          case 403 -> "; check the account's privileges";
          default -> "";
        };
    var detail = detail(answer);
    return answer.why() + hint + (detail.isEmpty() ? "" : " (" + detail + ")");
  }

  /** The id of the answer's main message, such as {@code Base.1.19.InternalError}, or "". */
  static String messageId(Answered answer) {
    var code = answer.body().path("error").path("code").stringValue("");
    return mainMessage(answer).path("MessageId").stringValue(code);
  }

  private String detail(Answered answer) {
    var general = answer.body().path("error").path("message").stringValue("");
    var text = mainMessage(answer).path("Message").stringValue(general);
    return quote((messageId(answer) + " " + text).strip());
  }

  private static JsonNode mainMessage(Answered answer) {
    var body = answer.body();
    if (!body.has("TaskState")) return body.path("error").path("@Message.ExtendedInfo").path(0);
    // A task's messages are in order of time, so the last one says how it ended.
    return body.path("Messages").path(body.path("Messages").size() - 1);
  }
}
