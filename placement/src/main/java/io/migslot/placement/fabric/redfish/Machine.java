package io.migslot.placement.fabric.redfish;

import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A ComputerSystem, with the targets of the actions that it offers. */
record Machine(
    Link self, String id, Set<Link> blocks, Map<Action, Link> targets, @Nullable String etag) {
  static Machine of(Resource json) {
    var targets = new EnumMap<Action, Link>(Action.class);
    for (var action : Action.values()) {
      json.href("/Actions/#ComputerSystem." + action.label + "/target")
          .ifPresent(target -> targets.put(action, target));
    }
    return new Machine(
        json.self(),
        json.text("/Id").orElseThrow(() -> json.invalid("/Id")),
        Set.copyOf(json.links("/Links/ResourceBlocks")),
        targets,
        json.etag());
  }
}
