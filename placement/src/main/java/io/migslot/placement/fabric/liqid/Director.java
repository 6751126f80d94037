package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.http.Deadline;
import io.migslot.placement.fabric.http.Failures;
import io.migslot.placement.fabric.http.Origin;
import io.migslot.placement.fabric.http.Request;
import java.time.Duration;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The calls of REST API v2, each followed to its end. Writes come from one thread. */
final class Director implements AutoCloseable {
  static final Failures FAILURES = new Failures("Liqid");

  private final LiqidSettings settings;
  private final Commands commands;
  private final Session session;
  private Deadline nextWrite = new Deadline(Duration.ZERO);

  Director(LiqidSettings settings) {
    this.settings = settings;
    this.commands =
        new Commands(Origin.parse(LiqidSettings.PREFIX + ".url", settings.url()), settings);
    this.session = new Session(commands, settings);
  }

  LiqidSettings settings() {
    return settings;
  }

  List<JsonNode> read(String path) {
    var reply = session.send(Request.get(commands.uri(path)), settings.requestTimeout());
    if (reply instanceof Reply.Accepted accepted && accepted.status() != 202)
      return accepted.data();
    throw FAILURES.unavailable("GET " + path + ": " + reply.why());
  }

  Reply open(Move move, JsonNode subject) {
    var path = move.ofMachine() ? "fabric/edit" : "pool/edit";
    return write("POST", path, subject, settings.requestTimeout());
  }

  Reply stage(Move move, JsonNode relator) {
    var method = move == Move.ATTACH || move == Move.BORROW ? "POST" : "DELETE";
    var path = move.ofMachine() ? "relate/gpu" : "predevice/gpu";
    return write(method, path, relator, settings.requestTimeout());
  }

  Reply commit(Move move, JsonNode subject) {
    var path = move.ofMachine() ? "fabric/reprogram" : "pool/done";
    return write("POST", path, subject, settings.commitTimeout());
  }

  Reply cancel(Move move, JsonNode subject) {
    var path = move.ofMachine() ? "fabric/edit/cancel" : "pool/cancel";
    return write("POST", path, subject, settings.requestTimeout());
  }

  /** Waits out the pause after the last write, so that the next one leaves at once. */
  void pace() {
    nextWrite.await();
  }

  @Override
  public void close() {
    session.close();
  }

  private Reply write(String method, String path, JsonNode body, Duration timeout) {
    pace();
    var reply = commands.run(session, new Request(method, commands.uri(path), body), timeout);
    nextWrite = new Deadline(settings.stepPause());
    return reply;
  }
}
