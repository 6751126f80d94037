package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.migslot.e2e.fabric.Refusal.Code;
import io.migslot.e2e.fabric.SimLiqid.Commit;
import io.migslot.e2e.fabric.SimLiqid.Step;
import io.migslot.e2e.fabric.SimLiqid.When;
import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The Director's HTTP: authentication, envelopes, 202 replies, and faults in delivery. */
final class DirectorApi implements HttpHandler {
  private static final String BASE = "/liqid/api/v2/";
  private static final String JSON_TYPE = "application/json";
  private static final int MAX_BODY = 1 << 20;
  private static final JsonMapper JSON = JsonMapper.shared();
  private static final Map<String, Step> STEPS =
      Map.of(
          "POST fabric/edit", Step.OPEN,
          "POST relate/gpu", Step.STAGE,
          "DELETE relate/gpu", Step.STAGE,
          "POST fabric/reprogram", Step.COMMIT,
          "POST fabric/edit/cancel", Step.CANCEL);

  private record Reply(int status, String type, String body) {}

  private record Command(Commit ending, AtomicInteger polls) {}

  private final URI origin;
  private final Switches switches;
  private final Reads reads;
  private final Writes writes;
  private final List<String> log = new ArrayList<>();
  private final Map<String, Command> commands = new ConcurrentHashMap<>();
  private volatile @Nullable String authorization;

  DirectorApi(URI origin, Topology topology, Switches switches) {
    this.origin = origin;
    this.switches = switches;
    this.reads = new Reads(topology, switches);
    this.writes = new Writes(topology, reads);
  }

  void require(String authorization) {
    this.authorization = authorization;
  }

  synchronized List<String> log() {
    return List.copyOf(log);
  }

  synchronized void clear() {
    log.clear();
    commands.clear();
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
    var wanted = authorization;
    if (wanted != null && !wanted.equals(headers.getFirst("Authorization"))) {
      exchange.getResponseHeaders().set("WWW-Authenticate", "Basic realm=\"director\"");
      return new Reply(401, "text/plain", "Unauthorized");
    }
    var uri = exchange.getRequestURI();
    if (!uri.getPath().startsWith(BASE)) return new Reply(404, "text/plain", "Not Found");
    var path = uri.getPath().substring(BASE.length());
    if (exchange.getRequestMethod().equals("GET")) return read(path, uri.getRawQuery());

    var call = exchange.getRequestMethod() + " " + path;
    var step = STEPS.get(call);
    if (step != null && !switches.pass(step, When.BEFORE)) return null;
    var reply = write(call, parse(headers.getFirst("Content-Type"), body));
    return step == null || switches.pass(step, When.AFTER) ? reply : null;
  }

  private Reply read(String path, @Nullable String rawQuery) {
    var command = commands.get(path);
    if (command != null) return poll(command);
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

  /** Synchronized so that the log has the order in which writes took effect. */
  private synchronized Reply write(String call, JsonNode body) {
    var line = call + Writes.subjects(body) + ": ";
    var commit = STEPS.get(call) == Step.COMMIT ? switches.commit : Commit.IMMEDIATE;
    try {
      if (!body.isObject()) throw new Refusal(Code.MALFORMED, "the body is not a JSON object");
      writes.apply(call, body, commit);
    } catch (Refusal refusal) {
      log.add(line + "refused, " + refusal.getMessage());
      return failure(refusal);
    } catch (RuntimeException e) {
      // The server would swallow a fault in the hosts' hot-plug.
      log.add(line + "broke, " + e);
      throw e;
    }
    log.add(line + (commit == Commit.ACCEPTED_THEN_FAILURE ? "failed" : "ok"));
    if (commit == Commit.IMMEDIATE) return success(200, List.of(body));
    var path = "command/" + log.size();
    commands.put(path, new Command(commit, new AtomicInteger()));
    return success(202, List.of(Map.of("links", List.of(Map.of("href", origin + BASE + path)))));
  }

  /** Shows no state, then {@code Pending}, then the end. */
  private static Reply poll(Command command) {
    var state = JSON.createObjectNode().putNull("device_id").putNull("execution_date");
    int polls = command.polls().incrementAndGet();
    if (polls > 2 && command.ending() == Commit.ACCEPTED_THEN_404) {
      return new Reply(404, "text/plain", "Not Found");
    }
    var end = command.ending() == Commit.ACCEPTED_THEN_FAILURE ? "FAILURE" : "SUCCESS";
    state.put("command_execution_state", polls == 1 ? null : polls == 2 ? "Pending" : end);
    return success(200, List.of(state));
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
