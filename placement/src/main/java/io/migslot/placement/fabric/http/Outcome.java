package io.migslot.placement.fabric.http;

import java.net.http.HttpHeaders;
import tools.jackson.databind.JsonNode;

/** What is known of a request's effect. */
public sealed interface Outcome {
  /** What happened, free of credentials. */
  String why();

  /**
   * A whole reply came, of any status. The headers and body are the peer's text, uncleaned.
   *
   * @param body a missing node if it is empty or not JSON
   */
  record Answered(int status, HttpHeaders headers, JsonNode body) implements Outcome {
    @Override
    public String why() {
      return "HTTP " + status;
    }

    @Override
    public String toString() {
      return why();
    }
  }

  /** It was never considered, so it had no effect. A redirect counts as this. */
  record Undelivered(String why) implements Outcome {}

  /** It may have had its effect, or may have it yet. */
  record Unknown(String why) implements Outcome {}
}
