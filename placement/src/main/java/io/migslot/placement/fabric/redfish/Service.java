package io.migslot.placement.fabric.redfish;

import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Origin;
import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.http.Redactor;
import io.migslot.placement.fabric.http.Request;
import io.migslot.placement.fabric.http.SecretFolder;
import io.migslot.placement.fabric.http.Transport;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Sends authenticated requests. Thread-safe. */
final class Service implements AutoCloseable {
  /** The only path that the standard fixes. Every other comes from a link. */
  static final Link ROOT = new Link("/redfish/v1/");

  private final RedfishSettings settings;
  private final Peer peer;
  private final Wire wire;
  private final Sessions sessions;
  private final @Nullable SecretFolder secret;

  Service(RedfishSettings settings) {
    this.settings = settings;
    peer = new Peer(Origin.parse(RedfishSettings.PREFIX + ".url", settings.url()), new Redactor());
    var timeout = settings.requestTimeout();
    var transport = new Transport(peer.origin(), path(settings.caFile()), timeout, peer.redactor());
    wire = new Wire(transport, timeout);
    sessions = new Sessions(peer, wire);
    var dir = path(settings.credentialsDir());
    secret = dir == null ? null : new SecretFolder(dir, peer.redactor());
  }

  Peer peer() {
    return peer;
  }

  Reader reader() {
    return new Reader(this, new Deadline(settings.inventoryTimeout()));
  }

  /** With time for a logout, a login and a second try. */
  Outcome send(String method, Link link, @Nullable JsonNode body) {
    return send(method, link, body, new Deadline(settings.requestTimeout().multipliedBy(5)));
  }

  /** Never throws. A request that cannot be signed is undelivered. */
  Outcome send(String method, Link link, @Nullable JsonNode body, Deadline deadline) {
    var request = new Request(method, peer.uri(link), body);
    if (secret == null) return wire.send(request, deadline);
    try {
      var login = secret.login();
      return switch (settings.auth()) {
        case BASIC -> wire.send(request.with("Authorization", login.basic()), deadline);
        case SESSION -> sessions.send(request, login, deadline);
      };
    } catch (IOException e) {
      return new Outcome.Undelivered(String.valueOf(e.getMessage()));
    } catch (FabricException e) {
      return new Outcome.Undelivered(
          "no session: " + String.valueOf(e.getMessage()).replaceFirst("^Redfish: ", ""));
    }
  }

  /** Ends the session before the next request, which shuts out any that is still on its way. */
  void renewSession() {
    sessions.retire();
  }

  @Override
  public void close() {
    sessions.close();
    wire.transport().close();
  }

  private static @Nullable Path path(@Nullable String setting) {
    return setting == null || setting.isEmpty() ? null : Path.of(setting);
  }
}
