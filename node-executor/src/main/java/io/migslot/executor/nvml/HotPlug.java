package io.migslot.executor.nvml;

import io.migslot.executor.driver.DriverException;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * Takes a GPU off the host, and brings it back. These calls go by PCI address, so each address is
 * first shown to be this GPU's. The caller keeps this process's other sessions closed.
 */
final class HotPlug {
  private static final int CONFIRMATIONS = 20;
  private static final Duration BETWEEN_CONFIRMATIONS = Duration.ofMillis(100);

  private record Removed(String uuid, boolean persistent) {}

  private final Kernel kernel;
  private final Smi smi;
  private final Supplier<NvmlSession> sessions;
  private final Locator locator;

  /** The GPUs whose persistence mode we turned off, and still have to turn on. */
  private final Set<String> owedPersistence = ConcurrentHashMap.newKeySet();

  /** The GPU last removed from each address. */
  private final Map<PciAddress, Removed> removed = new ConcurrentHashMap<>();

  HotPlug(Kernel kernel, Smi smi, Supplier<NvmlSession> sessions) {
    this.kernel = kernel;
    this.smi = smi;
    this.sessions = sessions;
    this.locator = new Locator(kernel, sessions);
  }

  /** An interrupt makes it give up and put the GPU back in service. */
  void remove(String uuid, PciAddress lastKnown) {
    // Read first: a removal that ends after this is then either listed, or seen by the search.
    var underWay = smi.removals();
    var address = locator.find(uuid, lastKnown).orElse(null);
    if (address == null) {
      return;
    }
    requireNoRemoval(underWay, address);
    removed.values().removeIf(earlier -> earlier.uuid().equals(uuid));
    try {
      // Only a GPU in service can be checked for work, so a drain left by a crash starts over.
      undrain(address);
      drain(uuid, address);
      stopIfInterrupted();
      smi.remove(address);
      confirmGone(address);
    } catch (DriverException e) {
      rollBack(uuid, address, e);
    } catch (InterruptedException e) {
      rollBack(uuid, address, new DriverException("stopped; see what has the GPU open", e));
    }
    removed.put(address, new Removed(uuid, owedPersistence.remove(uuid)));
  }

  void restore(String uuid, PciAddress lastKnown) {
    var underWay = smi.removals();
    var from = lastKnown;
    var persistent = false;
    for (var entry : removed.entrySet()) {
      if (entry.getValue().uuid().equals(uuid)) {
        from = entry.getKey();
        persistent = entry.getValue().persistent();
      }
    }
    var found = locator.find(uuid, from);
    requireNoRemoval(underWay, found.orElse(from));
    var address = found.isPresent() ? found.get() : discover(uuid, from);
    if (persistent) owedPersistence.add(uuid);
    putInService(uuid, address);
    removed.values().removeIf(earlier -> earlier.uuid().equals(uuid));
  }

  private void drain(String uuid, PciAddress address) throws InterruptedException {
    try (var session = sessions.get()) {
      var gpu = device(session, uuid, address);
      requireEmpty(gpu);
      stopIfInterrupted();
      if (gpu.persistent()) {
        owedPersistence.add(uuid);
        gpu.setPersistent(false);
      }
      session.setDraining(address, true);
      // Somebody may have cut it since the first look, and a removal destroys idle instances.
      var drained = session.walk().get(uuid);
      if (drained != null) requireEmpty(drained);
    }
  }

  private void confirmGone(PciAddress address) throws InterruptedException {
    for (var look = 1; kernel.gpus().contains(address); look++) {
      if (look == CONFIRMATIONS) {
        throw new DriverException(
            "nvidia-smi reported success, but the host still has "
                + address
                + "; see the node's kernel log");
      }
      Thread.sleep(BETWEEN_CONFIRMATIONS);
    }
  }

  /** Returns only if the GPU has gone after all. */
  private void rollBack(String uuid, PciAddress address, DriverException failure) {
    try {
      if (!kernel.gpus().contains(address) && locator.find(uuid, address).isEmpty()) {
        return;
      }
      // A driver that cannot name a draining GPU must not keep us from undoing our own drain.
      if (kernel.uuidAt(address).orElse(uuid).equals(uuid)) putInService(uuid, address);
    } catch (DriverException e) {
      throw new DriverException(
          failure.getMessage() + "; it is not back in service either: " + e.getMessage(), failure);
    }
    throw failure;
  }

  private PciAddress discover(String uuid, PciAddress address) {
    var last = removed.get(address);
    if (kernel.gpus().contains(address) || (last != null && !last.uuid().equals(uuid))) {
      throw new DriverException("another GPU has taken " + address + "; attach this one again");
    }
    try (var session = sessions.get()) {
      session.discover(address);
    }
    return locator
        .find(uuid, address)
        .orElseThrow(
            () ->
                new DriverException(
                    "it is not at "
                        + address
                        + "; check that the fabric still connects it to this node"));
  }

  private void putInService(String uuid, PciAddress address) {
    undrain(address);
    try (var session = sessions.get()) {
      var gpu = device(session, uuid, address);
      if (owedPersistence.contains(uuid) && !gpu.persistent()) gpu.setPersistent(true);
      owedPersistence.remove(uuid);
    }
  }

  /** In a session of its own, because only a later one lists the GPU. */
  private void undrain(PciAddress address) {
    try (var session = sessions.get()) {
      if (session.draining(address)) session.setDraining(address, false);
    }
  }

  private static NvmlDevice device(NvmlSession session, String uuid, PciAddress address) {
    var gpu = session.walk().get(uuid);
    if (gpu == null || !gpu.address().equals(address)) {
      throw new DriverException("it does not answer at " + address + "; see the node's kernel log");
    }
    return gpu;
  }

  private static void requireEmpty(NvmlDevice gpu) {
    if (gpu.busy()) {
      throw new DriverException("a process runs on it; wait for that to end");
    }
    if (!gpu.instances().isEmpty()) {
      throw new DriverException("it has MIG instances; destroy them first");
    }
  }

  private static void requireNoRemoval(Map<PciAddress, Long> underWay, PciAddress address) {
    if (underWay.containsKey(address)) {
      throw new DriverException(
          "an earlier removal is still under way in nvidia-smi, process %d; if that lasts, end it"
              .formatted(underWay.get(address)));
    }
  }

  private static void stopIfInterrupted() throws InterruptedException {
    if (Thread.interrupted()) throw new InterruptedException();
  }
}
