package io.migslot.e2e.cluster;

import io.migslot.e2e.driver.SimDriver;
import io.migslot.e2e.fabric.Card;
import io.migslot.e2e.fabric.Hosts;
import io.migslot.e2e.fabric.SimLiqid;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;

/** A simulated driver for each node, and the simulated fabric that plugs GPUs into them. */
final class Hardware implements AutoCloseable {
  private final Path driverRoot;
  private final Path fabricCredentials;
  private final Map<String, SimDriver> drivers = new HashMap<>();
  private final Set<String> machines = new HashSet<>();
  private final SimLiqid fabric;
  private volatile Fleet fleet;
  private long lastSerial = 1_320_000_000_000L;

  Hardware(Workspace workspace, Fleet fleet) {
    this.fleet = fleet;
    driverRoot = workspace.inCheckout("e2e/target/driver");
    for (var node : fleet.nodeNames()) {
      drivers.put(node, new SimDriver(driverRoot, workspace.directory("drivers/" + node)));
    }
    var password = UUID.randomUUID().toString();
    workspace.write("liqid/username", "migslot");
    fabricCredentials = workspace.write("liqid/password", password).resolveSibling("");
    fabric =
        SimLiqid.start(
            0,
            new Hosts() {
              @Override
              public void plug(String machine, Card card) {
                driver(machine).plug(card.modelKey(), card.uuid(), card.serial());
              }

              @Override
              public void unplug(String machine, Card card) {
                driver(machine).unplug(card.uuid());
              }
            });
    fabric.requireBasic("migslot", password);
    refit(fleet);
  }

  Fleet fleet() {
    return fleet;
  }

  Path driverRoot() {
    return driverRoot;
  }

  SimDriver driver(String node) {
    return Objects.requireNonNull(drivers.get(node), node);
  }

  /** Its machines have their nodes' names. */
  SimLiqid fabric() {
    return fabric;
  }

  Path fabricCredentials() {
    return fabricCredentials;
  }

  synchronized void refit(Fleet next) {
    if (!drivers.keySet().equals(Set.copyOf(next.nodeNames()))) {
      throw new IllegalArgumentException(
          "a refit keeps the nodes " + fleet.nodeNames() + ", and cannot make " + next.nodeNames());
    }
    fleet = next;
    // The fabric goes first, or an attach in flight could land in a cleared driver.
    fabric.clear();
    drivers.values().forEach(SimDriver::clear);
    for (var node : next.nodes()) {
      if (node.fabric() && machines.add(node.name())) {
        fabric.addMachine(node.name());
      }
      for (var model : node.gpus()) {
        var card = newCard(model);
        driver(node.name()).plug(model, card.uuid(), card.serial());
      }
    }
    next.pool().forEach(model -> fabric.addSpare(newCard(model)));
  }

  @Override
  public void close() {
    fabric.close();
  }

  private Card newCard(String model) {
    return new Card(
        model,
        SimDriver.pciDeviceId(model),
        "GPU-" + UUID.randomUUID(),
        Long.toString(++lastSerial));
  }
}
