package io.migslot.placement.fabric.liqid;

import static io.migslot.placement.fabric.liqid.Director.FAILURES;

import io.migslot.placement.fabric.Fabric.Change;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.liqid.Inventory.Gpu;
import io.migslot.placement.fabric.liqid.Inventory.Machine;

/**
 * The edits that take a GPU between the system pool, a group and a machine. Each is chosen from
 * where the GPU is now, so a repeat goes on from wherever the last call stopped.
 */
record Route(Director director, Editor editor, Change change) {
  void attach() {
    editor.settle();
    try {
      connect();
    } catch (FabricException failure) {
      if (failure.kind() == Kind.REFUSED) giveBack();
      throw failure;
    }
  }

  void detach() {
    editor.settle();
    var inventory = Survey.read(director);
    if (inventory.shows(change.device(), change.machine())) make(Move.DETACH, inventory);
    giveBack();
  }

  private void connect() {
    var inventory = Survey.read(director);
    if (inventory.shows(change.device(), change.machine())) return;
    if (attachable(inventory).inSystemPool()) {
      make(Move.BORROW, inventory);
      inventory = Survey.read(director);
    }
    make(Move.ATTACH, inventory);
  }

  /** A GPU anywhere but in this machine's free pool is not where we left it, and stays there. */
  private void giveBack() {
    if (!borrowed()) return;
    var inventory = Survey.read(director);
    var machine = inventory.machine(change.machine());
    if (machine.isEmpty()) return;
    if (inventory.gpu(change.device()).filter(gpu -> gpu.freeFor(machine.get())).isEmpty()) return;
    try {
      make(Move.RETURN, inventory);
    } catch (FabricException failure) {
      // BUSY or REFUSED would tell the caller that the GPU has not moved.
      throw new FabricException(Kind.UNAVAILABLE, String.valueOf(failure.getMessage()), failure);
    }
  }

  private Gpu attachable(Inventory inventory) {
    var machine = machine(inventory);
    var gpu = gpu(inventory);
    if (gpu.device().machine() != null) throw refused("it is on machine " + gpu.device().machine());
    if (!gpu.healthy()) throw refused("it is not active and online");
    if (!machine.hasHost()) throw refused("the machine has no compute device");
    // A GPU that the caller does not know to be borrowed would never be given back.
    if (gpu.freeFor(machine) || (borrowed() && gpu.device().pool() != null)) return gpu;
    throw refused("it is not in the free pool of the machine's group; add it there");
  }

  private void make(Move move, Inventory inventory) {
    var machine = machine(inventory);
    editor.make(move, gpu(inventory), machine, inventory.groupOf(machine));
  }

  private boolean borrowed() {
    return Inventory.SYSTEM_POOL.equals(change.pool());
  }

  private Machine machine(Inventory inventory) {
    return inventory
        .machine(change.machine())
        .orElseThrow(
            () -> refused("the Director has no such machine; correct the node's annotation"));
  }

  private Gpu gpu(Inventory inventory) {
    return inventory
        .gpu(change.device())
        .orElseThrow(() -> refused("the Director has no such NVIDIA GPU"));
  }

  private FabricException refused(String why) {
    return FAILURES.of(
        Kind.REFUSED, "attach GPU " + change.device() + " to " + change.machine() + ": " + why);
  }
}
