package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.Fabric.Device;
import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.FabricException.Kind;
import io.migslot.placement.fabric.liqid.Inventory.Gpu;
import io.migslot.placement.fabric.liqid.Inventory.Machine;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * One attempt to attach a GPU: open an edit, stage, commit.
 *
 * <p>A Director has one edit at a time, with no owner and no expiry, and its reads may show what is
 * only staged. So the claim is taken just before an edit is opened and released as soon as it is
 * known closed, only a claimed edit is cancelled, and while the claim is held no read proves an
 * attach.
 *
 * <p>One case cannot be told apart: if we die or lose the reply while the claim is held, and an
 * administrator has an edit open on the same machine, that edit is taken for ours.
 */
final class Attach {
  private final Director director;
  private final LiqidSettings settings;
  private final String deviceId;
  private final String machineName;
  private final EditClaim claim;
  private final Map<String, Device> beforeStaging;

  Attach(
      Director director,
      LiqidSettings settings,
      String deviceId,
      String machineName,
      EditClaim claim,
      Map<String, Device> beforeStaging) {
    this.director = director;
    this.settings = settings;
    this.deviceId = deviceId;
    this.machineName = machineName;
    this.claim = claim;
    this.beforeStaging = beforeStaging;
  }

  void run() {
    if (claim.held()) recover();
    beforeStaging.remove(deviceId);
    var inventory = read();
    if (inventory.shows(deviceId, machineName)) return;
    var machine =
        Inventory.named(machineName, inventory.machines())
            .orElseThrow(
                () -> refused("the Director has no such machine; correct the node's annotation"));
    var gpu = attachable(inventory, machine);

    open(machine);
    try {
      stageAndCommit(gpu, machine);
    } catch (FabricException failure) {
      close(machine);
      // A commit whose result was lost may have gone through.
      if (read().shows(deviceId, machineName)) return;
      throw failure;
    }
    release();
    confirm();
  }

  private void recover() {
    try {
      close(currentMachine());
    } catch (FabricException failure) {
      // An edit is open that our cancel does not match, so it is another machine's. But if our GPU
      // shows here, it may be staged in an edit of ours that cannot be cancelled just now.
      if (failure.kind() == Kind.BUSY && !read().shows(deviceId, machineName)) release();
      throw failure;
    }
  }

  private Gpu attachable(Inventory inventory, Machine machine) {
    var gpu =
        inventory.gpu(deviceId).orElseThrow(() -> refused("the Director has no such NVIDIA GPU"));
    if (gpu.device().reachableBy().contains(machineName)) return gpu;
    if (gpu.device().machine() != null) throw refused("it is on machine " + gpu.device().machine());
    if (!gpu.healthy()) throw refused("it is not active and online");
    if (!machine.hasHost()) throw refused("the machine has no compute device");
    throw refused("it is not in the free pool of the machine's group; add it there");
  }

  private void open(Machine machine) {
    // Nothing slow may come between the claim and the request: someone else's edit may be open.
    director.pace();
    claim.take();
    switch (director.open(machine.json())) {
      case Reply.Accepted _ -> {}
      case Reply.Refused refusal -> {
        release();
        throw busy(refusal);
      }
      case Reply.Undelivered reply -> {
        release();
        throw failed(Kind.UNAVAILABLE, "open an edit", reply);
      }
      case Reply.Unknown reply -> {
        // If there is nothing to cancel, the request may still be on its way: keep the claim.
        if (director.cancel(machine.json()) instanceof Reply.Accepted) release();
        throw failed(Kind.UNAVAILABLE, "open an edit", reply);
      }
    }
  }

  /** Returns only if the commit has closed the edit. */
  private void stageAndCommit(Gpu gpu, Machine machine) {
    beforeStaging.put(deviceId, gpu.device());
    accepted("stage", director.stage(relator(gpu, machine)));
    // Staging may have changed the machine, and the Director is sent it whole.
    var commit = accepted("commit", director.commit(currentMachine().json()));
    // The vendor's client takes a vanished command for a success. A lost one would look the same,
    // with the edit still open and the GPU perhaps showing as staged.
    if (commit.status() == Director.VANISHED) throw failed(Kind.UNAVAILABLE, "commit", commit);
  }

  /** Returns once no edit of ours is open, and the claim is released. */
  private void close(Machine machine) {
    var cancel = director.cancel(machine.json());
    if (cancel instanceof Reply.Refused) {
      // Most likely none was open, but refusals all look alike. Being able to open one proves it.
      var probe = director.open(machine.json());
      if (probe instanceof Reply.Refused) throw busy(probe);
      if (!(probe instanceof Reply.Accepted))
        throw failed(Kind.UNAVAILABLE, "check for an open edit", probe);
      cancel = director.cancel(machine.json());
    }
    if (!(cancel instanceof Reply.Accepted))
      throw failed(Kind.UNAVAILABLE, "cancel the edit", cancel);
    release();
  }

  private void confirm() {
    var deadline = new Deadline(settings.commitTimeout());
    while (!read().shows(deviceId, machineName)) {
      if (!deadline.backOff()) {
        throw failure(
            Kind.UNAVAILABLE,
            "committed, but not in the inventory within " + settings.commitTimeout());
      }
    }
  }

  private void release() {
    beforeStaging.remove(deviceId);
    claim.release();
  }

  private Inventory read() {
    return Inventory.read(director, settings.fabricId());
  }

  private Machine currentMachine() {
    return Inventory.named(machineName, Inventory.machines(director, settings.fabricId()))
        .orElseThrow(
            () ->
                failure(
                    Kind.UNAVAILABLE,
                    "the machine is gone or renamed, and an edit of ours may be open on it"));
  }

  private static JsonNode relator(Gpu gpu, Machine machine) {
    var relator = JsonNodeFactory.instance.objectNode();
    relator
        .putObject("groupDeviceRelator")
        .set("deviceStatus", gpu.status())
        .set("group", gpu.group());
    return relator.set("machine", machine.json());
  }

  private Reply.Accepted accepted(String step, Reply reply) {
    return switch (reply) {
      case Reply.Accepted accepted -> accepted;
      case Reply.Refused _ -> throw failed(Kind.REFUSED, step, reply);
      case Reply.Undelivered _, Reply.Unknown _ -> throw failed(Kind.UNAVAILABLE, step, reply);
    };
  }

  private FabricException busy(Reply refusal) {
    return failure(
        Kind.BUSY,
        "the Director would not open an edit; if one is open and nobody is using it, cancel it there ("
            + refusal.why()
            + ")");
  }

  private FabricException refused(String why) {
    return failure(Kind.REFUSED, why);
  }

  private FabricException failed(Kind kind, String step, Reply reply) {
    return failure(kind, step + ": " + reply.why());
  }

  private FabricException failure(Kind kind, String why) {
    return Failures.of(kind, "attach GPU " + deviceId + " to " + machineName + ": " + why);
  }
}
