package io.migslot.executor.delivery;

import io.migslot.executor.driver.Root;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What the kubelet's runtime can do.
 *
 * @param specFolders where on the host it reads CDI specs; empty if unknown
 * @param nvidiaBinary the host's path to NVIDIA's runtime; empty if unknown
 */
record ContainerRuntime(
    String name, Cdi cdi, List<String> specFolders, Nvidia nvidia, String nvidiaBinary) {
  enum Cdi {
    ON,
    OFF,
    UNKNOWN
  }

  /** Which pods run under NVIDIA's runtime. */
  enum Nvidia {
    DEFAULT,
    BY_CLASS,
    ABSENT,
    UNKNOWN
  }

  private static final Pattern CONTAINERD =
      Pattern.compile("containerd://v?(\\d{1,4})\\.(\\d{1,4})");

  /**
   * @param name as the Node's status has it, such as {@code containerd://1.7.24}
   */
  static ContainerRuntime of(String name, Root host) {
    var version = CONTAINERD.matcher(name);
    if (!version.lookingAt()) return unread(name, name.startsWith("cri-o:") ? Cdi.ON : Cdi.UNKNOWN);
    boolean second = Integer.parseInt(version.group(1)) >= 2;
    boolean tooOld = !second && Integer.parseInt(version.group(2)) < 7;
    var cri = new Containerd(host, second).criSettings().orElse(null);
    if (cri == null) return unread(name, second ? Cdi.ON : tooOld ? Cdi.OFF : Cdi.UNKNOWN);

    var cdi = !tooOld && cri.path("enable_cdi").asBoolean(second) ? Cdi.ON : Cdi.OFF;
    var folders =
        cri.has("cdi_spec_dirs")
            ? cri.path("cdi_spec_dirs").valueStream().map(each -> each.asString("")).toList()
            : List.of("/etc/cdi", "/var/run/cdi");
    var runtimes = cri.at("/containerd/runtimes");
    var usual = runtimes.path(cri.at("/containerd/default_runtime_name").asString("runc"));
    var usualBinary = usual.at("/options/BinaryName").asString("");
    if (isNvidia(usualBinary)) {
      return new ContainerRuntime(name, cdi, folders, Nvidia.DEFAULT, usualBinary);
    }
    // The plain name sorts before its variants for one mode.
    var binary =
        runtimes
            .valueStream()
            .map(each -> each.at("/options/BinaryName").asString(""))
            .filter(ContainerRuntime::isNvidia)
            .sorted()
            .findFirst();
    return new ContainerRuntime(
        name,
        cdi,
        folders,
        binary.isPresent() ? Nvidia.BY_CLASS : Nvidia.ABSENT,
        binary.orElse(""));
  }

  private static ContainerRuntime unread(String name, Cdi cdi) {
    return new ContainerRuntime(name, cdi, List.of(), Nvidia.UNKNOWN, "");
  }

  private static boolean isNvidia(String binary) {
    return binary.contains("nvidia-container-runtime");
  }
}
