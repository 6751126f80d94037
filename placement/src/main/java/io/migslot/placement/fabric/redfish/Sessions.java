package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;

import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.http.Outcome.Answered;
import io.migslot.placement.fabric.http.Request;
import io.migslot.placement.fabric.http.SecretFolder.Login;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Holds at most one session, shared by all threads. Services allow few, so the old one is always
 * ended before a new one is opened.
 */
final class Sessions {
  private static final Logger LOG = LoggerFactory.getLogger(Sessions.class);
  private static final String TOKEN = "X-Auth-Token";
  private static final Duration LAST_LOGOUT = Duration.ofSeconds(5);

  private static final class Session {
    final Login login;
    final String token;
    final @Nullable Link self;
    volatile boolean retired;

    Session(Login login, String token, @Nullable Link self) {
      this.login = login;
      this.token = token;
      this.self = self;
    }
  }

  private final Peer peer;
  private final Wire wire;
  private final ReentrantLock lock = new ReentrantLock();
  private volatile @Nullable Session current;
  private volatile boolean closed;

  Sessions(Peer peer, Wire wire) {
    this.peer = peer;
    this.wire = wire;
  }

  /** Throws only if there is no session to be had, and then the request has had no effect. */
  Outcome send(Request request, Login login, Deadline deadline) {
    var session = session(login, deadline);
    var outcome = wire.send(request.with(TOKEN, session.token), deadline);
    if (!(outcome instanceof Answered answer) || answer.status() != 401) return outcome;
    session.retired = true;
    return wire.send(request.with(TOKEN, session(login, deadline).token), deadline);
  }

  void retire() {
    var session = current;
    if (session != null) session.retired = true;
  }

  void close() {
    closed = true;
    var deadline = new Deadline(LAST_LOGOUT);
    try {
      lock(deadline);
      try {
        logOut(deadline);
      } finally {
        lock.unlock();
      }
    } catch (FabricException e) {
      LOG.warn("the session stays open until it expires: {}", e.getMessage());
    }
  }

  private Session session(Login login, Deadline deadline) {
    lock(deadline);
    try {
      if (closed) throw FAILURES.unavailable("the client is closed");
      var session = current;
      if (session != null && !session.retired && session.login.equals(login)) return session;
      logOut(deadline);
      session = logIn(login, deadline);
      current = session;
      return session;
    } finally {
      lock.unlock();
    }
  }

  private Session logIn(Login login, Deadline deadline) {
    var root = wire.send(Request.get(peer.uri(Service.ROOT)), deadline);
    var sessions = Resource.of(peer, Service.ROOT, root).link("/Links/Sessions");
    var body = JsonNodeFactory.instance.objectNode();
    body.put("UserName", login.user()).put("Password", login.password());
    var outcome = wire.send(new Request("POST", peer.uri(sessions), body), deadline);
    if (!(outcome instanceof Answered answer) || answer.status() / 100 != 2) {
      throw peer.failed("POST", sessions, outcome);
    }
    var token = answer.headers().firstValue(TOKEN).orElse("");
    peer.redactor().hide(token);
    if (!token.matches("[!-~]+")) {
      throw FAILURES.unavailable(
          "the login gave no valid %s; try %s.auth=basic".formatted(TOKEN, RedfishSettings.PREFIX));
    }
    var self =
        answer
            .headers()
            .firstValue("Location")
            .flatMap(peer::link)
            .or(() -> peer.link(answer.body().path("@odata.id").stringValue("")));
    return new Session(login, token, self.orElse(null));
  }

  /** Any answer will do. With none, the session is kept, so that the logout is tried again. */
  private void logOut(Deadline deadline) {
    var session = current;
    if (session != null && session.self != null) {
      var request = new Request("DELETE", peer.uri(session.self), null).with(TOKEN, session.token);
      var outcome = wire.send(request, deadline);
      if (!(outcome instanceof Answered)) throw peer.failed("DELETE", session.self, outcome);
    }
    current = null;
  }

  private void lock(Deadline deadline) {
    try {
      if (lock.tryLock(deadline.left(Duration.ofDays(1)).toNanos(), TimeUnit.NANOSECONDS)) return;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw FAILURES.unavailable("interrupted");
    }
    throw FAILURES.unavailable("another login did not end in time");
  }
}
