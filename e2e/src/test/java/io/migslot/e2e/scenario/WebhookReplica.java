package io.migslot.e2e.scenario;

import static io.migslot.e2e.workload.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** One more process of the shipped webhook, beside the cluster's own. */
final class WebhookReplica implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final int managementPort;
  private final Path log;
  private final Process process;

  WebhookReplica(int port, Path kubeconfig, String... settings) throws IOException {
    managementPort = port + 100;
    log = Path.of("target/cluster/webhook." + port + ".log");
    var line =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + System.getProperty("java.io.tmpdir"),
                "-jar",
                "../webhook/target/migslot-webhook-exec.jar",
                "--server.port=" + port,
                "--management.server.port=" + managementPort,
                // On a kept connection, the API server would never meet a new certificate.
                "--server.tomcat.max-keep-alive-requests=1",
                "--migslot.tls.poll=250ms"));
    line.addAll(List.of(settings));
    var builder = new ProcessBuilder(line).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().put("KUBECONFIG", kubeconfig.toString());
    process = builder.start();
  }

  void awaitReadiness(String status) {
    eventually("the replica to be " + status)
        .failFast(() -> assertThat(process.isAlive()).as(this::log).isTrue())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> get("health/readiness").contains(status));
  }

  /** By its metric. */
  Instant expiry() throws IOException, InterruptedException {
    var series = "migslot_certificate_expiry_timestamp_seconds ";
    var line = get("prometheus").lines().filter(each -> each.startsWith(series)).findFirst();
    return Instant.ofEpochSecond(
        (long) Double.parseDouble(line.orElseThrow().substring(series.length())));
  }

  String log() {
    try {
      return Files.readString(log);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String get(String path) throws IOException, InterruptedException {
    var url = URI.create("http://127.0.0.1:" + managementPort + "/actuator/" + path);
    return HTTP.send(HttpRequest.newBuilder(url).build(), HttpResponse.BodyHandlers.ofString())
        .body();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
