package io.migslot.executor.nvml;

import java.util.Optional;

/**
 * Spells profiles as NVIDIA's device plugin does. The driver's own names come only from calls that
 * fail while MIG is off.
 */
final class ProfileNames {
  private ProfileNames() {}

  /** Whether we know what sets this value of NVML's profile enum apart from the others. */
  static boolean known(int kind) {
    return suffix(kind).isPresent();
  }

  /** An unknown enum gets a suffix of its own, so that it never passes for another profile. */
  static String of(int kind, int slices, long memoryMiB, long totalMiB) {
    var eighths = Math.ceilDiv(memoryMiB * 8, totalMiB);
    var totalGiB = Math.ceilDiv(totalMiB, 1024);
    var gigabytes = (eighths * totalGiB + 4) / 8;
    return slices + "g." + gigabytes + "gb" + suffix(kind).orElse("+unknown" + kind);
  }

  private static Optional<String> suffix(int kind) {
    return switch (kind) {
      case 0, 1, 2, 3, 4, 5, 6, 9 -> Optional.of("");
      case 7, 8 -> Optional.of("+me");
      case 10, 11, 12 -> Optional.of("+gfx");
      case 13, 14 -> Optional.of("-me");
      case 15, 16 -> Optional.of("+me.all");
      default -> Optional.empty();
    };
  }
}
