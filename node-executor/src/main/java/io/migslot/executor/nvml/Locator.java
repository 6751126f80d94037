package io.migslot.executor.nvml;

import io.migslot.executor.driver.DriverException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Finds a GPU on the host by its UUID, and writes nothing. */
record Locator(Kernel kernel, Supplier<NvmlSession> sessions) {
  /**
   * Empty only if the host does not have the GPU. Fails if a GPU that cannot be identified could be
   * this one: that is one at the last known address, or one that NVIDIA's driver has. The others,
   * such as a virtual machine's, would otherwise block every removal on the node.
   */
  Optional<PciAddress> find(String uuid, PciAddress lastKnown) {
    var listed = new HashMap<PciAddress, String>();
    var obstacle = "";
    try (var session = sessions.get()) {
      session.walk().forEach((each, device) -> listed.put(device.address(), each));
    } catch (DriverException e) {
      obstacle = String.valueOf(e.getMessage());
    }
    var onBus = kernel.gpus();
    requireOnBus(uuid, listed, onBus);
    PciAddress unknown = null;
    for (var address : onBus) {
      var found = Optional.ofNullable(listed.get(address)).or(() -> kernel.uuidAt(address));
      if (found.filter(uuid::equals).isPresent()) {
        return Optional.of(address);
      }
      if (found.isEmpty() && (address.equals(lastKnown) || kernel.driverHas(address))) {
        unknown = address;
      }
    }
    if (unknown != null) {
      var fix = "if it is draining, run nvidia-smi drain -p " + unknown + " -m 0";
      throw new DriverException(
          "cannot tell which GPU is at " + unknown + "; " + (obstacle.isEmpty() ? fix : obstacle));
    }
    return Optional.empty();
  }

  /** In some other machine's sysfs, every GPU would look removed. */
  private void requireOnBus(String uuid, Map<PciAddress, String> listed, List<PciAddress> onBus) {
    listed.forEach(
        (address, each) -> {
          if (each.equals(uuid) && !onBus.contains(address)) {
            throw new DriverException(
                "the driver has it at %s, but %s does not; mount the host's /sys there"
                    .formatted(address, kernel.sysfs()));
          }
        });
  }
}
