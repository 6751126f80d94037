package io.migslot.e2e.driver;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A GPU as the simulator itself sees it.
 *
 * @param mode whether MIG is on
 * @param busy whether a workload holds the GPU or any of its instances
 * @param instances by ascending start
 */
public record SimGpu(
    String uuid,
    String modelKey,
    boolean mode,
    boolean pendingMode,
    boolean busy,
    String pciAddress,
    Presence presence,
    boolean persistent,
    List<Instance> instances) {

  /** What the host makes of a card that is plugged in. In the order of the C enum. */
  public enum Presence {
    IN_SERVICE,
    /** In sysfs, but hidden from new NVML sessions. */
    DRAINING,
    /** Given up by the host, until a discovery or a rescan. */
    REMOVED,
    /** Not found yet. */
    UNSEEN
  }

  /**
   * A GPU instance.
   *
   * @param uuid null unless it has exactly one compute instance
   * @param computeProfiles NVML's profile enum of each compute instance
   */
  public record Instance(
      String profile,
      int start,
      @Nullable String uuid,
      boolean busy,
      List<Integer> computeProfiles) {}

  /** Reads the output of {@code sim-ctl show}. */
  static List<SimGpu> parseAll(String output) {
    return Arrays.stream(output.split("(?m)^gpu ")).skip(1).map(SimGpu::parse).toList();
  }

  private static SimGpu parse(String block) {
    var lines = block.lines().map(line -> line.split(" ", -1)).toList();
    var instances =
        lines.stream()
            .skip(1)
            .map(SimGpu::instance)
            .sorted(Comparator.comparingInt(Instance::start));
    var gpu = lines.getFirst();
    return new SimGpu(
        gpu[0],
        gpu[1],
        set(gpu[2]),
        set(gpu[3]),
        set(gpu[4]),
        gpu[5],
        Presence.values()[Integer.parseInt(gpu[6])],
        set(gpu[7]),
        instances.toList());
  }

  private static Instance instance(String[] words) {
    var computeProfiles =
        IntStream.iterate(5, i -> i < words.length, i -> i + 2)
            .mapToObj(i -> Integer.valueOf(words[i]))
            .toList();
    var uuid = computeProfiles.size() == 1 ? words[4] : null;
    return new Instance(words[1], Integer.parseInt(words[2]), uuid, set(words[3]), computeProfiles);
  }

  private static boolean set(String flag) {
    return flag.equals("1");
  }
}
