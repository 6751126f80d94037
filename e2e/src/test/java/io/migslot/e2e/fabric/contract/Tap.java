package io.migslot.e2e.fabric.contract;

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
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A proxy in front of any simulator, which spoils the exchanges that a test chooses. */
public final class Tap implements AutoCloseable {
  /** A rule that sends no reply closes the connection. */
  public interface Rule {
    void apply(Call call) throws Exception;
  }

  /** One request. */
  public final class Call {
    public final String method;
    public final String path;
    public final String body;
    public final HttpExchange exchange;

    private Call(HttpExchange exchange) throws IOException {
      this.exchange = exchange;
      this.method = exchange.getRequestMethod();
      this.path = exchange.getRequestURI().toString();
      this.body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
    }

    public void pass() throws Exception {
      rewrite(UnaryOperator.identity());
    }

    /** Changes the reply's body and its Location. */
    public void rewrite(UnaryOperator<String> change) throws Exception {
      var response = deliver();
      UnaryOperator<String> ours = text -> change.apply(text.replace(target + "/", url() + "/"));
      var headers = exchange.getResponseHeaders();
      for (var name : List.of("Content-Type", "ETag", "Retry-After", "X-Auth-Token")) {
        response.headers().firstValue(name).ifPresent(value -> headers.set(name, value));
      }
      response
          .headers()
          .firstValue("Location")
          .map(ours)
          .ifPresent(v -> headers.set("Location", v));
      reply(response.statusCode(), ours.apply(response.body()));
    }

    /** The simulator gets the request, and the client nothing yet. */
    public HttpResponse<String> deliver() throws Exception {
      var request =
          HttpRequest.newBuilder(target.resolve(path))
              .method(method, BodyPublishers.ofString(body));
      for (var name : List.of("Authorization", "Content-Type", "X-API-Key", "X-Auth-Token")) {
        var value = header(name);
        if (value != null) request.header(name, value);
      }
      return HTTP.send(request.build(), BodyHandlers.ofString());
    }

    public String header(String name) {
      return exchange.getRequestHeaders().getFirst(name);
    }

    public void reply(int status, String text) throws IOException {
      var bytes = text.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, bytes.length == 0 ? -1 : bytes.length);
      exchange.getResponseBody().write(bytes);
    }

    /** Blocks until the tap is closed. */
    public void stall() throws InterruptedException {
      new CountDownLatch(1).await();
    }
  }

  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public final List<Call> calls = new CopyOnWriteArrayList<>();

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final URI target;
  private final HttpServer server;
  private volatile Rule rule = Call::pass;

  Tap(URI target) throws IOException {
    this.target = target;
    server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", this::handle);
    server.start();
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Replaces the earlier rule. */
  public void on(Predicate<Call> chosen, Rule spoil) {
    always(call -> (chosen.test(call) ? spoil : (Rule) Call::pass).apply(call));
  }

  public void always(Rule spoil) {
    rule = spoil;
  }

  public void heal() {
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
  }
}
