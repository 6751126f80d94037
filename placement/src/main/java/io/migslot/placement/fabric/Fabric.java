package io.migslot.placement.fabric;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A composable PCIe fabric. Every failure is a {@link FabricException}. Reads are thread-safe;
 * writes come from one thread.
 *
 * <p>Each write is safe to repeat with the same journal after any failure or crash: it never acts
 * twice, and closes only an edit that the journal says may be ours. It returns, or throws {@code
 * REFUSED}, only with the journal clear.
 */
public interface Fabric {
  /** The node annotation that holds the node's machine name in this fabric. */
  String machineAnnotation();

  List<Device> inventory();

  /** Connects a GPU to a machine, and returns once the fabric's inventory shows it there. */
  void attach(Change change, Journal journal);

  /**
   * Disconnects a GPU from this machine and gives it back to its pool, and returns once the
   * inventory shows that. A GPU on another machine is left alone, which is no failure. The fabric
   * does not protect a GPU that is in use: the caller must have freed it on the host.
   */
  void detach(Change change, Journal journal);

  /**
   * Closes what the journal says may be open, and starts nothing. Once it returns, the journal is
   * clear, no earlier write can still take effect, and the inventory shows where the GPU is.
   */
  void settle(Change change, Journal journal);

  /**
   * An NVIDIA GPU in the fabric.
   *
   * @param id stable; at most 63 lower-case letters, digits and inner hyphens
   * @param pciDeviceId four lower-case hex digits, or null if the fabric does not tell the model
   * @param machine where it is connected, or null if it is free
   * @param pool the shared pool that a free GPU would be borrowed from; null for our own
   * @param reachableBy the machines it can be attached to when free; empty if it is unhealthy or
   *     someone else's
   */
  record Device(
      String id,
      @Nullable String pciDeviceId,
      @Nullable String serial,
      @Nullable String machine,
      @Nullable String pool,
      Set<String> reachableBy) {}

  /**
   * One GPU and one machine.
   *
   * @param pool the {@link Device#pool} that the GPU had before it was attached
   */
  record Change(String device, String machine, @Nullable String pool) {}

  /** The durable record of an edit of ours that may be open. A failed write throws. */
  interface Journal {
    /** The back end's own note of the edit, or null if there is none. */
    @Nullable String edit();

    /** The note is shown to administrators, so it is short and holds no credential. */
    void edit(@Nullable String note);
  }
}
