package io.migslot.placement.fabric.liqid;

import io.migslot.placement.fabric.liqid.Inventory.Gpu;
import io.migslot.placement.fabric.liqid.Inventory.Machine;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** The least that a Director needs in a write is unknown, so its objects go back to it whole. */
final class Bodies {
  private Bodies() {}

  /**
   * What opens, commits and cancels the edit. Empty if the machine or group is gone. No GPU is
   * read, so that a bad row cannot hinder a cancel.
   */
  static Optional<JsonNode> subject(Director director, Note note) {
    if (note.move().ofMachine()) {
      return Survey.machines(director).stream()
          .filter(machine -> machine.id() == note.subject())
          .map(Machine::json)
          .findAny();
    }
    int fabric = Survey.fabricId(director);
    if (!Survey.groups(director).containsKey(note.subject())) return Optional.empty();
    return Optional.of(
        JsonNodeFactory.instance
            .objectNode()
            .put("grp_id", note.subject())
            .put("fabr_id", fabric)
            .set("coordinates", Survey.coordinates(director)));
  }

  /** What stages the move. */
  static JsonNode relator(Move move, Gpu gpu, JsonNode group, JsonNode subject) {
    var nodes = JsonNodeFactory.instance;
    var inGroup = nodes.objectNode().set("deviceStatus", gpu.status()).set("group", group);
    return move.ofMachine()
        ? nodes.objectNode().set("groupDeviceRelator", inGroup).set("machine", subject)
        : inGroup;
  }
}
