package io.migslot.e2e.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Makes the cluster's two images from the system's static busybox, so that nothing is pulled. */
final class Images {
  static final String PAUSE = "localhost/migslot/pause:dev";

  private Images() {}

  /** Returns an archive that {@code ctr images import} reads. */
  static Path build(Workspace workspace, Path gpuWork) {
    var archive = workspace.directory("images/archive");
    var layer = archive.resolve("layer.tar");
    String digest;
    try {
      tar(rootFileSystem(workspace, gpuWork), layer);
      var sha256 = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(layer));
      digest = "sha256:" + HexFormat.of().formatHex(sha256);
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new ClusterException("make the images", e);
    }
    write(workspace, "pause.json", config(digest, List.of("sleep", "2147483647"), "PATH=/bin"));
    write(
        workspace,
        "workload.json",
        config(digest, List.of("sh"), "PATH=/bin", "NVIDIA_VISIBLE_DEVICES=all"));
    write(
        workspace,
        "manifest.json",
        List.of(entry("pause.json", PAUSE), entry("workload.json", Cluster.WORKLOAD_IMAGE)));
    var images = archive.resolveSibling("images.tar");
    tar(archive, images);
    return images;
  }

  private static Path rootFileSystem(Workspace workspace, Path gpuWork) throws IOException {
    var bin = workspace.directory("images/root/bin");
    var busybox = Command.run("sh", "-c", "command -v busybox").orThrow().strip();
    Files.copy(Path.of(busybox), bin.resolve("busybox"));
    Files.copy(gpuWork, bin.resolve("gpu-work"));
    for (var applet : Command.run(busybox, "--list").orThrow().lines().toList()) {
      if (!applet.equals("busybox")) {
        Files.createSymbolicLink(bin.resolve(applet), Path.of("busybox"));
      }
    }
    var root = workspace.directory("images/root");
    Files.createSymbolicLink(
        workspace.directory("images/root/usr").resolve("bin"), Path.of("../bin"));
    workspace.write("images/root/etc/passwd", "root:x:0:0:root:/:/bin/sh\n");
    workspace.write("images/root/etc/group", "root:x:0:\n");
    Command.run("chmod", "-R", "a+rX", root.toString()).orThrow();
    Command.run("chmod", "1777", workspace.directory("images/root/tmp").toString()).orThrow();
    return root;
  }

  private static Map<String, Object> config(String layer, List<String> command, String... env) {
    var arch = System.getProperty("os.arch");
    return Map.ofEntries(
        Map.entry("os", "linux"),
        Map.entry("architecture", arch.equals("aarch64") ? "arm64" : arch),
        Map.entry("config", Map.of("Cmd", command, "Env", List.of(env))),
        Map.entry("rootfs", Map.of("type", "layers", "diff_ids", List.of(layer))));
  }

  private static Map<String, Object> entry(String config, String tag) {
    return Map.of("Config", config, "RepoTags", List.of(tag), "Layers", List.of("layer.tar"));
  }

  private static void write(Workspace workspace, String name, Object json) {
    workspace.write("images/archive/" + name, JsonMapper.shared().writeValueAsString(json));
  }

  private static void tar(Path directory, Path file) {
    Command.run("busybox", "tar", "-cf", file.toString(), "-C", directory.toString(), ".")
        .orThrow();
  }
}
