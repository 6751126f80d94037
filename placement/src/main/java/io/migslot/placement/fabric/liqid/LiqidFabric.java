package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.Fabric;
import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.Fabric.Journal;
import io.migslot.placement.fabric.FabricException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A Liqid Director, through its REST API v2. A machine reaches only the free pool of its own group.
 * A device's id is its {@code dev_id} in lower-case hex, with no prefix or padding.
 *
 * <p>Some Directors may list a GPU on its machine while it is only staged. {@link #inventory} hides
 * that for this process's edits; after a restart, trust it for a device only once its journal is
 * clear.
 */
public final class LiqidFabric implements Fabric {
  private final LiqidSettings settings;
  private final Director director;
  private final Map<String, Device> beforeStaging = new ConcurrentHashMap<>();
  private final Set<String> overstatedJournals = new HashSet<>();

  /** Does not contact the Director. */
  public LiqidFabric(LiqidSettings settings) {
    this.settings = settings;
    this.director = new Director(settings);
  }

  /** The one that Liqid's own Kubernetes tool uses. */
  @Override
  public String machineAnnotation() {
    return "kubint.liqid.com/machine-name";
  }

  @Override
  public List<Device> inventory() {
    // A reading takes several requests, and an edit may end or begin among them.
    var staged = new HashMap<>(beforeStaging);
    var gpus = Inventory.read(director, settings.fabricId()).gpus();
    staged.putAll(beforeStaging);
    return gpus.stream().map(gpu -> staged.getOrDefault(gpu.device().id(), gpu.device())).toList();
  }

  @Override
  public void detach(Change change, Journal journal) {
    throw Failures.of(FabricException.Kind.REFUSED, "no detach");
  }

  @Override
  public void settle(Change change, Journal journal) {
    throw Failures.unavailable("no settle");
  }

  @Override
  public void attach(Change change, Journal journal) {
    var deviceId = change.device();
    var machine = change.machine();
    var claim = new EditClaim(deviceId, journal, overstatedJournals);
    new Attach(director, settings, deviceId, machine, claim, beforeStaging).run();
  }
}
