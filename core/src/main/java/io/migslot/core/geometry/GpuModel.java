package io.migslot.core.geometry;

import java.util.List;
import java.util.Optional;

/**
 * What all boards of one product have in common.
 *
 * @param product the value of {@code nvidia.com/gpu.product} with MIG off
 * @param family the architecture in lower case, such as {@code ampere}
 * @param pciDeviceId four lower-case hex digits, such as {@code 20f1}
 * @param profiles empty if the model has no MIG, or its driver will not list them yet
 */
public record GpuModel(
    String product, String family, String pciDeviceId, long memoryMiB, List<Profile> profiles) {
  public GpuModel {
    profiles = List.copyOf(profiles);
  }

  /** The product label that NVIDIA's feature discovery derives from the driver's name. */
  public static String productOf(String driverName) {
    return driverName.replaceAll("[^A-Za-z0-9_. -]", "").strip().replaceAll(" +", "-");
  }

  public Optional<Profile> profile(String name) {
    return profiles.stream().filter(profile -> profile.name().equals(name)).findFirst();
  }
}
