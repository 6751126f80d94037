package io.migslot.e2e.fabric.redfish;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.migslot.e2e.fabric.redfish.SimRedfish.When;
import java.io.IOException;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/** The service's HTTP: routing, authentication, and faults in delivery. */
final class RedfishApi implements HttpHandler {
  private static final int MAX_BODY = 1 << 20;
  private static final Pattern SKIP = Pattern.compile("\\$skip=(\\d{1,9})");
  private static final JsonMapper JSON = JsonMapper.shared();

  private final Composition composition;
  private final Sessions sessions;
  private final Tasks tasks;
  private final Switches switches;
  private final Resources resources;
  private final Actions actions;

  RedfishApi(Composition composition, Sessions sessions, Tasks tasks, Switches switches) {
    this.composition = composition;
    this.sessions = sessions;
    this.tasks = tasks;
    this.switches = switches;
    this.resources = new Resources(composition, sessions, tasks, switches);
    this.actions = new Actions(composition, tasks, switches);
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    // Closing an exchange that has sent no headers closes its connection.
    try (exchange) {
      var body = exchange.getRequestBody().readNBytes(MAX_BODY);
      boolean action = exchange.getRequestURI().getPath().startsWith(Resources.ACTIONS);
      if (switches.down || (action && !switches.pass(When.BEFORE))) return;
      Reply reply;
      synchronized (composition) {
        tasks.tick();
        reply = answer(exchange, body);
      }
      if (!action || switches.pass(When.AFTER)) send(exchange, reply);
    }
  }

  private Reply answer(HttpExchange exchange, byte[] bytes) {
    var method = exchange.getRequestMethod();
    var path = exchange.getRequestURI().getPath().replaceFirst("/$", "");
    var headers = exchange.getRequestHeaders();
    var body = parse(bytes);
    if (method.equals("POST")) {
      if (!String.valueOf(headers.getFirst("Content-Type")).startsWith("application/json")) {
        return Reply.error(415, "Base.1.19.HeaderInvalid", "send application/json");
      }
      if (!body.isObject()) return Reply.error(400, "Base.1.19.MalformedJSON", "not an object");
      if (path.equals(Resources.SESSIONS)) return sessions.login(body);
    }
    boolean open = method.equals("GET") && path.equals(Resources.ROOT);
    if (!open
        && !sessions.admits(headers.getFirst("X-Auth-Token"), headers.getFirst("Authorization"))) {
      return Sessions.UNAUTHORIZED;
    }
    var skip = SKIP.matcher(String.valueOf(exchange.getRequestURI().getQuery()));
    return switch (method) {
      case "GET" -> resources.get(path, skip.matches() ? Integer.parseInt(skip.group(1)) : 0);
      case "POST" -> actions.post(path, body);
      case "DELETE" -> sessions.logout(path);
      default -> Reply.error(405, "Base.1.19.OperationNotAllowed", "not allowed");
    };
  }

  private static JsonNode parse(byte[] body) {
    try {
      return JSON.readTree(body);
    } catch (JacksonException _) {
      return MissingNode.getInstance();
    }
  }

  private static void send(HttpExchange exchange, Reply reply) throws IOException {
    var headers = exchange.getResponseHeaders();
    reply.headers().forEach(headers::set);
    headers.set("OData-Version", "4.0");
    if (reply.body().isEmpty()) {
      exchange.sendResponseHeaders(reply.status(), -1);
      return;
    }
    var body = JSON.writeValueAsBytes(reply.body());
    headers.set("Content-Type", "application/json");
    exchange.sendResponseHeaders(reply.status(), body.length);
    exchange.getResponseBody().write(body);
  }
}
