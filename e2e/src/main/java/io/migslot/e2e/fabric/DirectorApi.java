package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.migslot.e2e.fabric.Refusal.Code;
import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The Director's HTTP: authentication, envelopes, 202 replies, and faults in delivery. */
final class DirectorApi implements HttpHandler {
  private static final String BASE = "/liqid/api/v2/";
  private static final String DIGEST = "digest/";
  private static final String JSON_TYPE = "application/json";
  private static final int MAX_BODY = 1 << 20;
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final Map<String, Step> STEPS =
      Map.of(
          "POST fabric/edit", Step.OPEN,
          "POST relate/gpu", Step.STAGE,
          "DELETE relate/gpu", Step.STAGE,
          "POST fabric/reprogram", Step.COMMIT,
          "POST fabric/edit/cancel", Step.CANCEL,
          "POST pool/edit", Step.POOL_OPEN,
          "POST predevice/gpu", Step.POOL_STAGE,
          "DELETE predevice/gpu", Step.POOL_STAGE,
          "POST pool/done", Step.POOL_COMMIT,
          "POST pool/cancel", Step.POOL_CANCEL);

  private record Reply(int status, String type, String body) {}

  private record Command(
      CompletableFuture<Optional<Refusal>> end, boolean vanishes, AtomicInteger polls) {}

  private final URI origin;
  private final Switches switches;
  private final Reads reads;
  private final Accounts accounts;
  private final Worker worker;
  private final Map<String, Command> commands = new ConcurrentHashMap<>();
  private final AtomicInteger lastCommand = new AtomicInteger();

  DirectorApi(URI origin, Topology topology, Switches switches, Accounts accounts) {
    this.origin = origin;
    this.switches = switches;
    this.accounts = accounts;
    this.reads = new Reads(topology, switches);
    this.worker = new Worker(new Writes(topology, reads), switches);
  }

  List<String> log() {
    return worker.log();
  }

  void clear() {
    worker.clear();
    commands.clear();
    lastCommand.set(0);
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    // Closing an exchange that has sent no headers closes its connection.
    try (exchange) {
      var reply = switches.down ? null : answer(exchange);
      if (reply == null) return;
      var body = reply.body().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", reply.type());
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private @Nullable Reply answer(HttpExchange exchange) throws IOException {
    var body = exchange.getRequestBody().readNBytes(MAX_BODY);
    var headers = exchange.getRequestHeaders();
    if (!accounts.admits(headers)) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"director\"");
      return new Reply(401, "text/plain", "Unauthorized");
    }
    var uri = exchange.getRequestURI();
    if (!uri.getPath().startsWith(BASE)) return new Reply(404, "text/plain", "Not Found");
    var path = uri.getPath().substring(BASE.length());
    if (exchange.getRequestMethod().equals("GET")) return read(path, uri.getRawQuery());

    var call = exchange.getRequestMethod() + " " + path;
    if (path.startsWith(DIGEST)) return digest(call, path.substring(DIGEST.length()), headers);
    var step = STEPS.get(call);
    if (step != null && !switches.pass(step, When.BEFORE)) return null;
    var reply = write(call, step, parse(headers.getFirst("Content-Type"), body));
    if (step != null && switches.revokesKeys(step)) accounts.revokeKeys();
    return step == null || switches.pass(step, When.AFTER) ? reply : null;
  }

  /** A key cannot make another. */
  private Reply digest(String call, String label, Headers headers) {
    try {
      if (call.startsWith("DELETE ")) return success(200, List.of(accounts.deleteKey(label)));
      if (!call.startsWith("POST ")) throw new Refusal(Code.NOT_FOUND, "no such call");
      if (!accounts.admitsUser(headers)) return new Reply(403, "text/plain", "Forbidden");
      var key = accounts.createKey(label);
      return success(
          200, List.of(Map.of("digest_id", 1, "digest_key", key, "digest_label", label)));
    } catch (Refusal refusal) {
      return failure(refusal);
    }
  }

  private Reply read(String path, @Nullable String rawQuery) {
    var command = commands.get(path);
    if (command != null) return poll(command);
    if (path.equals("digest")) return success(200, accounts.labels());
    var query = new HashMap<String, String>();
    for (var pair : rawQuery == null ? new String[0] : rawQuery.split("&", -1)) {
      var parts = pair.split("=", 2);
      query.put(parts[0], parts.length == 2 ? URLDecoder.decode(parts[1], UTF_8) : "");
    }
    try {
      return success(200, reads.get(path, query));
    } catch (Refusal refusal) {
      return failure(refusal);
    }
  }

  private Reply write(String call, @Nullable Step step, JsonNode body) {
    var commit = switches.commit;
    boolean commits = step == Step.COMMIT || step == Step.POOL_COMMIT;
    boolean later = switches.everyWriteAccepted || (commits && commit != Commit.IMMEDIATE);
    var end = commits ? worker.commit(call, step == Step.COMMIT, body) : worker.run(call, body);
    if (!later) return end.join().map(this::failure).orElseGet(() -> success(200, List.of(body)));
    var path = "command/" + lastCommand.incrementAndGet();
    commands.put(path, new Command(end, commit == Commit.ACCEPTED_THEN_404, new AtomicInteger()));
    return success(202, List.of(Map.of("links", List.of(Map.of("href", origin + BASE + path)))));
  }

  /** Shows no state, then {@code Pending} at least once, then the end. */
  private static Reply poll(Command command) {
    int polls = command.polls().incrementAndGet();
    String state = polls == 1 ? null : "Pending";
    if (polls > 2 && command.end().isDone()) {
      boolean failed = command.end().join().isPresent();
      if (!failed && command.vanishes()) return new Reply(404, "text/plain", "Not Found");
      state = failed ? "FAILURE" : "SUCCESS";
    }
    var row = JSON.createObjectNode().putNull("device_id").putNull("execution_date");
    return success(200, List.of(row.put("command_execution_state", state)));
  }

  private static JsonNode parse(@Nullable String type, byte[] body) {
    if (type == null || !type.startsWith(JSON_TYPE)) return JSON.missingNode();
    try {
      return JSON.readTree(body);
    } catch (JacksonException _) {
      return JSON.missingNode();
    }
  }

  private static Reply success(int status, List<?> data) {
    return envelope(status, 0, data, null);
  }

  private Reply failure(Refusal refusal) {
    var code = refusal.code;
    var errors =
        List.of(
            Map.of(
                "code",
                code.number,
                "type",
                "INVENTED_" + code,
                "message",
                "" + refusal.getMessage()));
    return switch (switches.errors) {
      case STATUS_WITH_ENVELOPE -> envelope(code.status, code.number, null, errors);
      case OK_WITH_CODE -> envelope(200, code.number, null, errors);
      case NOT_JSON -> new Reply(500, "text/html", "<html><body>Invented error</body></html>");
    };
  }

  private static Reply envelope(
      int status, int code, @Nullable List<?> data, @Nullable List<?> errors) {
    var root = JSON.createObjectNode();
    root.putObject("response").putPOJO("data", data).putPOJO("errors", errors).put("code", code);
    return new Reply(status, JSON_TYPE, JSON.writeValueAsString(root));
  }
}
