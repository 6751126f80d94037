package io.migslot.placement.fabric.liqid;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** What is known of a request's effect. */
sealed interface Reply {
  /** What happened, free of credentials. */
  String why();

  /** The Director took it. */
  record Accepted(int status, List<JsonNode> data, String why) implements Reply {}

  /** The Director considered it and said no. */
  record Refused(int status, String why) implements Reply {}

  /** It was never considered, so it had no effect. */
  record Undelivered(String why) implements Reply {}

  /** It may have had its effect, or may have it yet. */
  record Unknown(String why) implements Reply {}
}
