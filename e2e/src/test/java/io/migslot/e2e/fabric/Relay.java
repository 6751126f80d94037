package io.migslot.e2e.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;

/** Stands between the client and the simulator, and spoils the exchanges that a test chooses. */
final class Relay implements AutoCloseable {
  /** A rule that sends no reply closes the connection. */
  interface Rule {
    void apply(Call call) throws Exception;
  }

  /** The name is a method and a path with its query, such as {@code POST fabric/edit}. */
  final class Call {
    final String name;
    final String body;
    final HttpExchange exchange;

    private Call(HttpExchange exchange) throws IOException {
      this.exchange = exchange;
      this.name =
          exchange.getRequestMethod()
              + " "
              + exchange.getRequestURI().toString().replace("/liqid/api/v2/", "");
      this.body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    }

    void pass() throws Exception {
      rewrite(UnaryOperator.identity());
    }

    void rewrite(UnaryOperator<String> change) throws Exception {
      var response = http.send(request(), BodyHandlers.ofString());
      reply(
          response.statusCode(), change.apply(response.body().replace(target + "/", url() + "/")));
    }

    String header(String header) {
      return exchange.getRequestHeaders().getFirst(header);
    }

    void deliver() throws Exception {
      http.send(request(), BodyHandlers.discarding());
    }

    void reply(int status, String text) throws IOException {
      var bytes = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }

    /** Blocks until the relay is closed. */
    void stall() throws InterruptedException {
      new CountDownLatch(1).await();
    }

    private HttpRequest request() {
      var request =
          HttpRequest.newBuilder(target.resolve(exchange.getRequestURI()))
              .method(exchange.getRequestMethod(), BodyPublishers.ofString(body));
      for (var header : List.of("Authorization", "X-API-Key", "Content-Type")) {
        var value = header(header);
        if (value != null) request.header(header, value);
      }
      return request.build();
    }
  }

  final List<Call> calls = new CopyOnWriteArrayList<>();
  volatile Rule rule = Call::pass;

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final URI target;
  private final HttpServer server;

  Relay(URI target) throws IOException {
    this.target = target;
    server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Spoils calls of this name, until another rule is set. */
  void on(String name, Rule spoil) {
    rule =
        call -> {
          if (call.name.equals(name)) spoil.apply(call);
          else call.pass();
        };
  }

  void heal() {
    rule = Call::pass;
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      var call = new Call(exchange);
      calls.add(call);
      rule.apply(call);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
    http.shutdownNow();
  }
}
