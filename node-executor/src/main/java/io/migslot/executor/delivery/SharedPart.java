package io.migslot.executor.delivery;

import io.migslot.core.Names;
import io.migslot.executor.driver.DriverFiles;
import io.migslot.executor.driver.Root;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What CUDA needs besides its device: the driver's own files, and hooks that show them to the
 * container's linker.
 *
 * @param hook see {@link Toolkit#hook}
 */
record SharedPart(Root host, DriverFiles driver, List<String> hook) {
  private static final List<String> PROGRAMS =
      List.of(
          "nvidia-smi", "nvidia-debugdump", "nvidia-cuda-mps-control", "nvidia-cuda-mps-server");
  private static final List<String> SOCKETS =
      List.of("/run/nvidia-persistenced/socket", "/run/nvidia-fabricmanager/socket");
  private static final List<String> FILE = List.of("ro", "nosuid", "nodev", "rbind", "rprivate");
  private static final List<String> SOCKET =
      List.of("noexec", "nosuid", "nodev", "rbind", "rprivate");

  Spec.Edits edits(List<Spec.Node> nodes) {
    var root = driver.root();
    if (!root.path().startsWith(host.path())) {
      throw new DeliveryException(
          "CDI needs the host's path to the driver at %s; give migslot.driver-root as a path under %s"
              .formatted(root.path(), host.path()));
    }
    if (hook.isEmpty()) {
      throw new DeliveryException(
          "CDI needs nvidia-cdi-hook or nvidia-ctk on the host; install the NVIDIA Container Toolkit");
    }
    var version = driver.library().getFileName().toString().replaceFirst("^.*?\\.so\\.", "");
    var libraries = libraries(version);
    var cuda =
        libraries.stream()
            .filter(name -> name.endsWith("/libcuda.so." + version))
            .findFirst()
            .orElseThrow(
                () ->
                    new DeliveryException(
                        "no libcuda.so.%s under %s; install the driver's compute libraries"
                            .formatted(version, root.path())));
    var programs =
        PROGRAMS.stream()
            .flatMap(
                name ->
                    root.find(name, DriverFiles.PROGRAM_FOLDERS).stream()
                        .map(file -> new Spec.Mount(host.nameOf(file), "/usr/bin/" + name, FILE)));
    var firmware = HostFiles.matching(root, "/lib/firmware/nvidia/" + version + "/gsp*.bin");
    var mounts =
        Stream.of(
                mounts(libraries, FILE), programs, mounts(firmware, FILE), mounts(SOCKETS, SOCKET))
            .flatMap(each -> each)
            .toList();
    return new Spec.Edits(
        // Otherwise NVIDIA's runtime would add whatever the image or the pod names.
        List.of(Names.VISIBLE_DEVICES + "=void"), nodes, mounts, hooks(libraries, cuda));
  }

  /** A driver's libraries all end in its version, but for one. */
  private List<String> libraries(String version) {
    var root = driver.root();
    var glob = "/{*.so." + version + ",libnvidia-nvvm70.so.*}";
    return Stream.concat(
            Stream.of(folder(root.nameOf(driver.library()))),
            DriverFiles.LIBRARY_FOLDERS.stream().map(each -> root.nameOf(root.resolve(each))))
        .distinct()
        .flatMap(folder -> HostFiles.matching(root, folder + glob).stream())
        .toList();
  }

  private Stream<Spec.Mount> mounts(List<String> names, List<String> options) {
    var root = driver.root();
    return names.stream()
        .filter(name -> Files.exists(root.resolve(name)))
        .map(name -> new Spec.Mount(host.nameOf(root.resolve(name)), name, options));
  }

  /** Only those that every toolkit with CDI support has: an old one fails on a hook it lacks. */
  private List<Spec.Hook> hooks(List<String> libraries, String cuda) {
    var cache = new ArrayList<>(List.of("update-ldcache"));
    libraries.stream()
        .map(SharedPart::folder)
        .distinct()
        .forEach(folder -> cache.addAll(List.of("--folder", folder)));
    var link = "libcuda.so.1::" + folder(cuda) + "/libcuda.so";
    return List.of(run(List.of("create-symlinks", "--link", link)), run(cache));
  }

  private Spec.Hook run(List<String> arguments) {
    var line = Stream.concat(hook.stream(), arguments.stream()).toList();
    return new Spec.Hook("createContainer", hook.getFirst(), line);
  }

  private static String folder(String name) {
    return String.valueOf(Path.of(name).getParent());
  }
}
