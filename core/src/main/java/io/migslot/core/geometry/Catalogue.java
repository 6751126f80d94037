package io.migslot.core.geometry;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The geometry of known models, for GPUs whose driver cannot be asked yet, such as those still in a
 * fabric's pool. What a driver reports always wins: memory sizes differ a little between driver
 * versions. Profiles are in the order of NVML's profile enum.
 */
public final class Catalogue {
  private static final List<Profile> A30 =
      List.of(
          profile("1g.6gb", 5952, 4, 1, 4),
          profile("2g.12gb", 11968, 2, 2, 2),
          profile("4g.24gb", 24000, 1, 4, 1),
          profile("1g.6gb+me", 5952, 1, 1, 4),
          profile("2g.12gb+me", 11968, 1, 2, 2));
  private static final List<Profile> A100_40 = sevenSlices(5, 4864, 9856, 19968, 40192);
  private static final List<Profile> A100_80 = sevenSlices(10, 9728, 19968, 40192, 80896);
  private static final List<Profile> H100_SXM = sevenSlices(10, 9984, 20096, 40448, 81152);
  private static final List<Profile> H100_PCIE = sevenSlices(10, 9856, 19968, 40192, 80896);
  private static final List<Profile> RTX_PRO_6000 =
      List.of(
          profile("1g.24gb", 24192, 4, 3, 4),
          profile("2g.48gb", 48512, 2, 6, 2),
          profile("4g.96gb", 97280, 1, 12, 1),
          profile("1g.24gb+me", 24192, 1, 3, 4),
          profile("1g.24gb+gfx", 24192, 4, 3, 4),
          profile("2g.48gb+gfx", 48512, 2, 6, 2),
          profile("4g.96gb+gfx", 97280, 1, 12, 1),
          profile("1g.24gb-me", 24192, 4, 3, 4),
          profile("2g.48gb-me", 48512, 2, 6, 2),
          profile("1g.24gb+me.all", 24192, 1, 3, 4),
          profile("2g.48gb+me.all", 48512, 1, 6, 2));

  private static final List<GpuModel> MODELS =
      List.of(
          new GpuModel("NVIDIA-A30", "ampere", "20b7", 24576, A30),
          new GpuModel("NVIDIA-A100-PCIE-40GB", "ampere", "20f1", 40960, A100_40),
          new GpuModel("NVIDIA-A100-SXM4-40GB", "ampere", "20b0", 40960, A100_40),
          new GpuModel("NVIDIA-A100-80GB-PCIe", "ampere", "20b5", 81920, A100_80),
          new GpuModel("NVIDIA-A100-SXM4-80GB", "ampere", "20b2", 81920, A100_80),
          new GpuModel("NVIDIA-H100-80GB-HBM3", "hopper", "2330", 81559, H100_SXM),
          new GpuModel("NVIDIA-H100-PCIe", "hopper", "2331", 81559, H100_PCIE),
          // This board's total memory is an estimate; it gives the published profile names.
          new GpuModel(
              "NVIDIA-RTX-PRO-6000-Blackwell-Server-Edition",
              "blackwell",
              "2bb5",
              97887,
              RTX_PRO_6000));

  private Catalogue() {}

  public static List<GpuModel> models() {
    return MODELS;
  }

  /** Takes four hex digits in either case, with or without {@code 0x}. */
  public static Optional<GpuModel> byPciDeviceId(String id) {
    var digits = id.replaceFirst("^0[xX]", "");
    return MODELS.stream().filter(model -> model.pciDeviceId().equalsIgnoreCase(digits)).findAny();
  }

  /** Takes the product label of a GPU with MIG off. */
  public static Optional<GpuModel> byProduct(String product) {
    return MODELS.stream().filter(model -> model.product().equals(product)).findAny();
  }

  /** From the nominal GB of one memory unit, and the usable MiB of 1, 2, 4 and 8 units. */
  private static List<Profile> sevenSlices(int gb, long one, long two, long four, long eight) {
    return List.of(
        profile("1g." + gb + "gb", one, 7, 1, 7),
        profile("2g." + 2 * gb + "gb", two, 3, 2, 3),
        profile("3g." + 4 * gb + "gb", four, 2, 4, 2),
        profile("4g." + 4 * gb + "gb", four, 1, 4, 1),
        profile("7g." + 8 * gb + "gb", eight, 1, 8, 1),
        profile("1g." + gb + "gb+me", one, 1, 1, 7),
        profile("1g." + 2 * gb + "gb", two, 4, 2, 4));
  }

  /** On all these boards the legal starts are the first few multiples of the size. */
  private static Profile profile(String name, long memoryMiB, int maxCount, int size, int starts) {
    var slices = Integer.parseInt(name.substring(0, name.indexOf('g')));
    var offsets = IntStream.range(0, starts).map(i -> i * size).boxed().toList();
    return new Profile(name, slices, memoryMiB, maxCount, size, offsets);
  }
}
