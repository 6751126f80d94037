package io.migslot.executor.delivery;

import io.migslot.executor.driver.Root;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The driver's device nodes, by the kernel's own account. Numbers change when it is reloaded. */
record DeviceNumbers(Root proc) {
  private static final String GPUS = "/driver/nvidia/gpus/";
  private static final String MIG_MINORS = "/driver/nvidia-caps/mig-minors";
  private static final int CONTROL_MINOR = 255;
  private static final int MODESET_MINOR = 254;

  List<Spec.Node> shared() {
    int uvm = requireMajor("nvidia-uvm", "run modprobe nvidia-uvm on the node");
    var nodes = new ArrayList<Spec.Node>();
    nodes.add(new Spec.Node("/dev/nvidiactl", gpuMajor(), CONTROL_MINOR));
    nodes.add(new Spec.Node("/dev/nvidia-uvm", uvm, 0));
    nodes.add(new Spec.Node("/dev/nvidia-uvm-tools", uvm, 1));
    major("nvidia-modeset")
        .ifPresent(major -> nodes.add(new Spec.Node("/dev/nvidia-modeset", major, MODESET_MINOR)));
    return nodes;
  }

  Spec.Node gpu(String pciAddress) {
    int minor = require(GPUS + pciAddress + "/information", "Device Minor:");
    return new Spec.Node("/dev/nvidia" + minor, gpuMajor(), minor);
  }

  /**
   * @param ids of the GPU instance and the compute instance, as {@code 2/0}
   */
  List<Spec.Node> instance(Spec.Node gpu, String ids) {
    int major = requireMajor("nvidia-caps", "upgrade the NVIDIA driver");
    var both = ids.split("/", 2);
    var gi = "gpu" + gpu.minor() + "/gi" + both[0];
    var nodes = new ArrayList<>(List.of(gpu));
    for (var key : List.of(gi + "/access", gi + "/ci" + both[1] + "/access")) {
      int minor = require(MIG_MINORS, key);
      nodes.add(new Spec.Node("/dev/nvidia-caps/nvidia-cap" + minor, major, minor));
    }
    return nodes;
  }

  /** Also true of a GPU that is draining, or does not answer just now. */
  boolean kernelHas(String gpuUuid) {
    return HostFiles.matching(proc, GPUS + "*").stream()
        .anyMatch(gpu -> proc.read(gpu + "/information").orElse("").contains(gpuUuid));
  }

  /** Older drivers go by the first name. */
  private int gpuMajor() {
    return major("nvidia-frontend")
        .orElseGet(() -> requireMajor("nvidia", "load the NVIDIA kernel driver"));
  }

  private int requireMajor(String driver, String fix) {
    return major(driver)
        .orElseThrow(
            () -> new DeliveryException(proc.path() + "/devices lacks " + driver + "; " + fix));
  }

  private Optional<Integer> major(String driver) {
    return number("/devices", "^ *(\\d{1,9}) " + driver + "$");
  }

  private int require(String file, String key) {
    return number(file, "^" + Pattern.quote(key) + "[ \\t]+(\\d{1,9})$")
        .orElseThrow(
            () ->
                new DeliveryException(
                    "%s%s lacks '%s'; run the node executor privileged, and not under NVIDIA's runtime"
                        .formatted(proc.path(), file, key)));
  }

  private Optional<Integer> number(String file, String line) {
    var found = Pattern.compile(line, Pattern.MULTILINE).matcher(proc.read(file).orElse(""));
    return found.find() ? Optional.of(Integer.valueOf(found.group(1))) : Optional.empty();
  }
}
