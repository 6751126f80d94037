package io.migslot.e2e.fabric.redfish;

import io.migslot.e2e.fabric.redfish.Composition.Machine;
import io.migslot.e2e.fabric.redfish.SimRedfish.Flaw;
import tools.jackson.databind.JsonNode;

/** AddResourceBlock and RemoveResourceBlock. Every status of a refusal but 428 is invented. */
final class Actions {
  private final Composition composition;
  private final Tasks tasks;
  private final Switches switches;

  Actions(Composition composition, Tasks tasks, Switches switches) {
    this.composition = composition;
    this.tasks = tasks;
    this.switches = switches;
  }

  Reply post(String target, JsonNode body) {
    for (var machine : composition.machines.values()) {
      boolean add = machine.addTarget.equals(target);
      if (!add && !machine.removeTarget.equals(target)) continue;
      var link = body.path("ResourceBlock").path("@odata.id").asString("");
      var id = link.replace(Resources.BLOCKS + "/", "");
      var block = composition.blocks.get(id);
      var reply =
          block == null || !block.path().equals(link)
              ? refuse(400, "ResourceBlockNotFound")
              : act(machine, block, add, body);
      composition.log.add(
          "%s %s %s: %d".formatted(add ? "add" : "remove", id, machine.id, reply.status()));
      return reply;
    }
    return Reply.NOT_FOUND;
  }

  /** Like a real service, this one does not enforce Reserved or health: those are for clients. */
  private Reply act(Machine machine, Block block, boolean add, JsonNode body) {
    if (stale(body.path("ResourceBlockETag"), block.version)
        || stale(body.path("ComputerSystemETag"), machine.version)) {
      return Reply.error(428, "Base.1.19.PreconditionRequired", "an ETag is out of date");
    }
    if (block.composing) return Reply.error(409, "Base.1.19.ResourceInUse", "being composed");
    if (add) {
      if (!block.zone.equals(machine.zone)) return refuse(400, "IncompatibleZone");
      if (block.flaws.contains(Flaw.FAILED) || block.flaws.contains(Flaw.UNAVAILABLE)) {
        return refuse(400, "ResourceBlockInvalid");
      }
      if (block.machines.contains(machine.id) || !(block.machines.isEmpty() || block.shared())) {
        return refuse(409, "ResourceBlockInUse");
      }
    } else if (!block.machines.contains(machine.id)) {
      return refuse(400, "ResourceBlockInvalid");
    }
    Runnable effect = () -> composition.move(block, machine, add);
    return switch (switches.completion) {
      case NO_CONTENT -> {
        effect.run();
        yield Reply.NO_CONTENT;
      }
      case OK -> {
        effect.run();
        yield Reply.of(200, Reply.error(200, "Base.1.19.Success", "done").body());
      }
      case TASK, MONITOR_ONLY ->
          tasks.start(add ? machine.addTarget : machine.removeTarget, block, effect);
    };
  }

  private boolean stale(JsonNode given, int version) {
    return !given.isMissingNode() && !given.asString("").equals(switches.etags.of(version));
  }

  private static Reply refuse(int status, String key) {
    return Reply.error(status, "Composition.1.1." + key, "refused: " + key);
  }
}
