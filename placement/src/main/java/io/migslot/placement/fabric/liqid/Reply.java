package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.http.Redactor;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** What is known of a request's effect, once the Director's envelope is read. */
sealed interface Reply {
  /** What happened, free of credentials. */
  String why();

  /** The Director took it. */
  record Accepted(int status, List<JsonNode> data, String why) implements Reply {
    JsonNode first() {
      return data.isEmpty() ? MissingNode.getInstance() : data.getFirst();
    }
  }

  /** The Director considered it and said no. */
  record Refused(int status, String why) implements Reply {}

  /** It was never considered, so it had no effect. Denied means for its credentials. */
  record Undelivered(boolean denied, String why) implements Reply {}

  /** It may have had its effect, or may have it yet. */
  record Unknown(String why) implements Reply {}

  static Reply of(Outcome outcome, Redactor redactor) {
    return switch (outcome) {
      case Outcome.Answered answer ->
          judge(answer.status(), answer.body().path("response"), redactor);
      case Outcome.Undelivered(var why) -> new Undelivered(false, why);
      case Outcome.Unknown(var why) -> new Unknown(why);
    };
  }

  private static Reply judge(int status, JsonNode envelope, Redactor redactor) {
    var http = "HTTP " + status;
    if (status == 401 || status == 403) {
      return new Undelivered(true, http + "; check the credentials in the Secret");
    }
    var code = envelope.path("code");
    var errors = envelope.path("errors");
    if ((code.isInt() && code.intValue() != 0) || !errors.isEmpty()) {
      var text = redactor.quote(errors.path(0).path("message").stringValue(""));
      return new Refused(status, "%s, code %d: %s".formatted(http, code.intValue(0), text));
    }
    // A gateway answers with these whether or not the Director behind it has acted.
    if (status > 501) return new Unknown(http);
    if (status >= 400) return new Refused(status, http);
    var data = envelope.path("data");
    if (!code.isInt() || !absentOrArray(data) || !absentOrArray(errors)) {
      return new Unknown(http + " without the envelope of a Liqid Director");
    }
    return new Accepted(status, List.copyOf(data.values()), http);
  }

  private static boolean absentOrArray(JsonNode node) {
    return node.isArray() || node.isNull() || node.isMissingNode();
  }
}
