package io.migslot.e2e.dev;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.migslot.e2e.cluster.Cluster;
import io.migslot.e2e.cluster.ClusterException;
import io.migslot.e2e.cluster.Component;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Scanner;
import java.util.stream.Stream;

/**
 * Answers {@code e2e/dev/ask.sh} on the sandbox's own loopback. A request is a count and that many
 * arguments, each ended by NUL. An answer is a line with an exit status, and then text.
 */
final class Supervisor {
  private static final int PORT = 8700;

  private final Cluster cluster;

  Supervisor(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Tells {@code ./dev up} that the cluster is ready, and serves until the sandbox ends. */
  void serve(Path runDir) throws IOException {
    try (var server = new ServerSocket(PORT, 0, InetAddress.getLoopbackAddress())) {
      var kubeconfig = Files.copy(cluster.adminKubeconfig(), runDir.resolve("kubeconfig"));
      Files.setPosixFilePermissions(kubeconfig, PosixFilePermissions.fromString("rw-------"));
      Files.setOwner(kubeconfig, Files.getOwner(runDir));
      Files.createFile(runDir.resolve("ready"));
      while (true) {
        var socket = server.accept();
        Thread.ofVirtual().start(() -> converse(socket));
      }
    }
  }

  private void converse(Socket socket) {
    try (socket;
        var words = new Scanner(socket.getInputStream(), UTF_8).useDelimiter("\0")) {
      var count = Integer.parseInt(words.next());
      var request = Stream.generate(words::next).limit(count).toList();
      socket.getOutputStream().write(answer(request).getBytes(UTF_8));
    } catch (IOException e) {
      System.err.println("answer ./dev: " + e);
    }
  }

  private String answer(List<String> request) {
    try {
      return "0\n" + run(request.getFirst(), request.subList(1, request.size()));
    } catch (IllegalArgumentException e) {
      return "2\ndev: " + e.getMessage() + "\n";
    } catch (ClusterException | UncheckedIOException e) {
      return "1\ndev: " + e.getMessage() + "\n";
    }
  }

  private String run(String command, List<String> arguments) {
    return switch (command) {
      case "driver-log" -> {
        expect(arguments.size() == 1, "driver-log NODE");
        var lines = cluster.driver(arguments.getFirst()).log();
        yield lines.stream().map(line -> line + "\n").collect(joining());
      }
      case "metrics" -> {
        expect(arguments.isEmpty(), "metrics");
        yield cluster.metrics();
      }
      case "restart" -> {
        expect(arguments.size() == 1 || arguments.size() == 2, "restart COMPONENT [NODE]");
        yield restart(Component.parse(arguments.getFirst()), arguments);
      }
      default -> throw new IllegalArgumentException("unknown command '" + command + "'");
    };
  }

  /** With no node, a component that every node has is restarted on each in turn. */
  private synchronized String restart(Component component, List<String> arguments) {
    if (arguments.size() == 2) {
      cluster.restart(component, arguments.getLast());
    } else if (component.perNode()) {
      cluster.fleet().nodeNames().forEach(node -> cluster.restart(component, node));
    } else {
      cluster.restart(component, null);
    }
    return "Restarted " + String.join(" on ", arguments) + ".\n";
  }

  private static void expect(boolean valid, String usage) {
    if (!valid) {
      throw new IllegalArgumentException("usage: ./dev " + usage);
    }
  }
}
