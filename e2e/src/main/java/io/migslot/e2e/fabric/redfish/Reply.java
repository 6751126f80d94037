package io.migslot.e2e.fabric.redfish;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An HTTP reply. An empty body is sent as none. */
record Reply(int status, Map<String, String> headers, Map<String, ?> body) {
  static final Reply NO_CONTENT = of(204, Map.of());
  static final Reply NOT_FOUND = error(404, "Base.1.19.ResourceMissingAtURI", "no such resource");

  static Reply of(int status, Map<String, ?> body) {
    return new Reply(status, Map.of(), body);
  }

  static Reply error(int status, String id, String text) {
    var details = List.of(message(id, text));
    return of(
        status,
        Map.of("error", Map.of("code", id, "message", text, "@Message.ExtendedInfo", details)));
  }

  static Map<String, String> message(String id, String text) {
    return Map.of("MessageId", id, "Message", text);
  }

  Reply with(String header, String value) {
    var more = new HashMap<>(headers);
    more.put(header, value);
    return new Reply(status, more, body);
  }
}
