package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Request;
import io.migslot.placement.fabric.http.SecretFolder.Login;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An API key, which Liqid calls a digest, that lives as long as this process. Thread-safe. */
final class OwnKey implements AutoCloseable {
  static final String HEADER = "X-API-Key";

  private static final Logger LOG = LoggerFactory.getLogger(OwnKey.class);

  /** Well inside a pod's grace period. */
  private static final Duration LOGOUT_TIMEOUT = Duration.ofSeconds(5);

  private final Commands commands;
  private final Commands.Sender wire;
  private final Duration timeout;
  private final String label;
  private @Nullable Login madeWith;
  private @Nullable String key;

  OwnKey(Commands commands, Commands.Sender wire, LiqidSettings settings) {
    this.commands = commands;
    this.wire = wire;
    this.timeout = settings.requestTimeout();
    this.label = settings.keyLabel() == null ? "migslot-" + hostName() : settings.keyLabel();
    // It becomes part of a path. Liqid's own client reserves the one name.
    LiqidSettings.require(
        label.matches("[A-Za-z0-9][\\w.-]{0,127}") && !label.equalsIgnoreCase("slurm"),
        "key-label must be 1 to 128 letters, digits, dots, hyphens or underscores, start with a"
            + " letter or digit, and not be slurm");
  }

  /**
   * Logs in if there is no key yet, the login has changed, or the key is the revoked one. Another
   * thread may have replaced that already.
   */
  synchronized String get(Login login, @Nullable String revoked) throws IOException {
    if (key != null && login.equals(madeWith) && !key.equals(revoked)) return key;
    key = null;
    madeWith = login;
    Commands.Sender basic =
        (request, limit) -> wire.send(request.with("Authorization", login.basic()), limit);
    // A key is revealed only once, so one left under our label is useless. Usually there is none.
    var reply = commands.run(basic, digest("DELETE"), timeout);
    if (!(reply instanceof Reply.Undelivered)) {
      reply = commands.run(basic, digest("POST").with("Content-Type", "text/plain"), timeout);
    }
    var failure = "create the API key " + label + ": ";
    if (!(reply instanceof Reply.Accepted accepted)) throw new IOException(failure + reply.why());
    var fresh = accepted.first().path("digest_key").stringValue("");
    if (!fresh.matches("\\p{Graph}{1,4096}")) {
      throw new IOException(failure + "the Director sent no valid digest_key");
    }
    key = fresh;
    return fresh;
  }

  /** A login whose reply was lost may have left a key too. */
  @Override
  public synchronized void close() {
    if (madeWith == null) return;
    var request =
        key == null
            ? digest("DELETE").with("Authorization", madeWith.basic())
            : digest("DELETE").with(HEADER, key);
    var reply = wire.send(request, new Deadline(LOGOUT_TIMEOUT).left(timeout));
    if (!(reply instanceof Reply.Accepted)) {
      LOG.warn(
          "Liqid: delete the API key {} on the Director, if it is there: {}", label, reply.why());
    }
    madeWith = null;
  }

  private Request digest(String method) {
    return new Request(method, commands.uri("digest/" + label), null);
  }

  /** Replicas that shared a label would revoke each other's key. */
  private static String hostName() {
    var name = System.getenv("HOSTNAME");
    try {
      return name == null || name.isEmpty() ? InetAddress.getLocalHost().getHostName() : name;
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(
          "this host has no name; set " + LiqidSettings.PREFIX + ".key-label", e);
    }
  }
}
