package io.migslot.placement.fabric;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A composable PCIe fabric. Every failure is a {@link FabricException}. Reads are thread-safe;
 * writes come from one thread.
 */
public interface Fabric {
  /** The node annotation that holds the node's machine name in this fabric. */
  String machineAnnotation();

  List<Device> inventory();

  /**
   * Connects a GPU to a machine, and returns once the fabric's inventory shows it there. Safe to
   * repeat with the same journal after any failure or crash: it never connects twice, and closes
   * only an edit that the journal says may be ours.
   */
  void attach(String deviceId, String machine, Journal journal);

  /**
   * A GPU in the fabric.
   *
   * @param id stable; lower-case letters and digits only
   * @param pciDeviceId four lower-case hex digits; only NVIDIA's devices are listed
   * @param machine where it is connected, or null
   * @param reachableBy the machines it could be attached to now; empty unless free and healthy
   */
  record Device(
      String id,
      String pciDeviceId,
      @Nullable String serial,
      @Nullable String machine,
      Set<String> reachableBy) {}

  /** The durable record of whether an edit of ours may be open. A failed write throws. */
  interface Journal {
    boolean editOpen();

    void editOpen(boolean open);
  }
}
