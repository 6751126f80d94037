package io.migslot.e2e.fabric.redfish;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The one account and its sessions. With no account, everyone is let in. */
final class Sessions {
  static final Reply UNAUTHORIZED =
      Reply.error(401, "Base.1.19.NoValidSession", "no valid session or credentials")
          .with("WWW-Authenticate", "Basic realm=\"redfish\"");

  private record Account(String user, String password) {}

  private final Switches switches;
  private final Map<String, String> tokenByPath = new LinkedHashMap<>();
  private @Nullable Account account;
  private int logins;

  Sessions(Switches switches) {
    this.switches = switches;
  }

  /** Sessions outlive a change of password, as they do on many services. */
  void require(String user, String password) {
    account = new Account(user, password);
  }

  boolean admits(@Nullable String token, @Nullable String authorization) {
    if (token != null) return tokenByPath.containsValue(token);
    if (account == null) return true;
    var pair = (account.user() + ":" + account.password()).getBytes(UTF_8);
    return ("Basic " + Base64.getEncoder().encodeToString(pair)).equals(authorization);
  }

  Reply login(JsonNode body) {
    var given = new Account(body.path("UserName").asString(""), body.path("Password").asString(""));
    if (account != null && !account.equals(given)) return UNAUTHORIZED;
    if (tokenByPath.size() >= switches.sessionLimit) {
      return Reply.error(503, "Base.1.19.SessionLimitExceeded", "too many sessions");
    }
    var path = Resources.SESSIONS + "/" + ++logins;
    var token = UUID.randomUUID().toString();
    tokenByPath.put(path, token);
    return Reply.of(201, Resources.resource(path, "Session.v1_7_0"))
        .with("Location", path)
        .with("X-Auth-Token", token);
  }

  Reply logout(String path) {
    return tokenByPath.remove(path) == null ? Reply.NOT_FOUND : Reply.NO_CONTENT;
  }

  List<String> paths() {
    return List.copyOf(tokenByPath.keySet());
  }

  int logins() {
    return logins;
  }

  void expire() {
    tokenByPath.clear();
  }
}
