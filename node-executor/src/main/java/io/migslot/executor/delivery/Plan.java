package io.migslot.executor.delivery;

import java.util.List;
import java.util.Optional;

/**
 * The way in which this node delivers.
 *
 * @param bySpec whether devices go by their names in our CDI specs
 * @param needsClass whether it works only for a pod that names a runtime class
 */
record Plan(Strategy strategy, boolean bySpec, boolean needsClass, String reason) {
  private static final String MOUNTS = "/var/run/nvidia-container-devices";
  private static final String TURN_CDI_ON =
      "turn CDI on (containerd 1.7 or later, with enable_cdi = true)";

  /**
   * A strategy that the administrator names is refused only where the host shows that it fails.
   *
   * @throws DeliveryException if containers would start without their devices
   */
  static Plan choose(Strategy wanted, ContainerRuntime runtime, Optional<Toolkit> toolkit) {
    var asked = "migslot.delivery says so";
    return switch (wanted) {
      case AUTO ->
          toolkit
              .map(found -> detect(runtime, found))
              .orElse(
                  new Plan(
                      Strategy.ENVVAR, false, false, "the host shows no NVIDIA Container Toolkit"));
      case CDI -> {
        if (runtime.cdi() == ContainerRuntime.Cdi.OFF) {
          throw new DeliveryException(
              "%s ignores CDI devices; %s, or change migslot.delivery"
                  .formatted(runtime.name(), TURN_CDI_ON));
        }
        yield new Plan(wanted, true, false, asked);
      }
      case ENVVAR, VOLUME_MOUNTS ->
          toolkit
              .map(found -> throughNvidia(wanted, runtime, found, asked))
              .orElse(new Plan(wanted, false, false, asked));
    };
  }

  Parcel parcel(List<String> devices) {
    var names = devices.stream().map(id -> bySpec ? Specs.KIND + "=" + id : id).toList();
    var folder = MOUNTS + (bySpec ? "/cdi/" + Specs.KIND + "/" : "/");
    return switch (strategy) {
      case CDI -> new Parcel("void", List.of(), names);
      case VOLUME_MOUNTS ->
          new Parcel(MOUNTS, devices.stream().map(folder::concat).toList(), List.of());
      case ENVVAR, AUTO -> new Parcel(String.join(",", names), List.of(), List.of());
    };
  }

  private static Plan detect(ContainerRuntime runtime, Toolkit toolkit) {
    if (runtime.cdi() == ContainerRuntime.Cdi.ON && !toolkit.hook().isEmpty()) {
      return new Plan(Strategy.CDI, true, false, runtime.name() + " has CDI on");
    }
    var noCdi =
        runtime.cdi() == ContainerRuntime.Cdi.ON
            ? "the NVIDIA Container Toolkit has no CDI hook"
            : runtime.name() + " shows no CDI support";
    if (runtime.nvidia() == ContainerRuntime.Nvidia.ABSENT) {
      throw new DeliveryException(
          "%s, and NVIDIA's runtime is not configured; %s, or run nvidia-ctk runtime configure"
              .formatted(noCdi, TURN_CDI_ON));
    }
    var strategy = toolkit.acceptsMounts() ? Strategy.VOLUME_MOUNTS : Strategy.ENVVAR;
    return throughNvidia(strategy, runtime, toolkit, noCdi + ", and NVIDIA's runtime accepts this");
  }

  private static Plan throughNvidia(
      Strategy strategy, ContainerRuntime runtime, Toolkit toolkit, String reason) {
    if (strategy == Strategy.ENVVAR ? !toolkit.acceptsVariable() : !toolkit.acceptsMounts()) {
      throw new DeliveryException(
          "NVIDIA's runtime ignores %s; set %s = true in %s or %s, with migslot.delivery=auto"
              .formatted(strategy.label(), Toolkit.ACCEPT_MOUNTS, toolkit.config(), TURN_CDI_ON));
    }
    // In that mode it looks a bare UUID up in a spec of NVIDIA's, which lacks new instances.
    boolean cdiMode =
        runtime.nvidiaBinary().endsWith(".cdi")
            || (toolkit.cdiMode() && !runtime.nvidiaBinary().endsWith(".legacy"));
    return new Plan(
        strategy, cdiMode, runtime.nvidia() == ContainerRuntime.Nvidia.BY_CLASS, reason);
  }
}
