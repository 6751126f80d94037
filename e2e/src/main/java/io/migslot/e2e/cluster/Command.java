package io.migslot.e2e.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/** A program that has run to its end. */
public record Command(List<String> line, int status, String out, String err) {
  private static final int LIMIT_MINUTES = 5;

  static Command run(String... line) {
    return run(List.of(line), "");
  }

  static Command run(List<String> line, String input) {
    try {
      var process = new ProcessBuilder(line).start();
      try {
        var out = drain(process.getInputStream());
        var err = drain(process.getErrorStream());
        Thread.ofVirtual().start(() -> feed(process, input));
        if (!process.waitFor(LIMIT_MINUTES, TimeUnit.MINUTES)) {
          throw new ClusterException(line + " did not end within " + LIMIT_MINUTES + " minutes");
        }
        return new Command(List.copyOf(line), process.exitValue(), out.get(), err.get());
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException | ExecutionException e) {
      throw new ClusterException("run " + line, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ClusterException("run " + line, e);
    }
  }

  /** Returns the standard output of a success, and throws for a failure. */
  public String orThrow() {
    if (status != 0) {
      throw new ClusterException(
          String.join(" ", line) + " ended with status " + status + ":\n" + err + out);
    }
    return out;
  }

  private static Future<String> drain(InputStream stream) {
    var text = new FutureTask<>(() -> new String(stream.readAllBytes(), UTF_8));
    Thread.ofPlatform().daemon().start(text);
    return text;
  }

  private static void feed(Process process, String input) {
    try (var stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    } catch (IOException ignored) {
      // The program ended without reading everything, and its status says whether that is a fault.
    }
  }
}
